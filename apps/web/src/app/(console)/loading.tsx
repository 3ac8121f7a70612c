import type { ReactNode } from "react";
import { Skeleton, SkeletonRows } from "#ui/states.tsx";

export default function Loading(): ReactNode {
  return (
    <>
      <div className="flex h-13 items-center border-b px-(--gutter)">
        <Skeleton className="h-3 w-20" />
      </div>
      <div className="px-(--gutter) pt-5">
        <SkeletonRows />
      </div>
    </>
  );
}

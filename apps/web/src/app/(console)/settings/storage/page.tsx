import type { ReactNode } from "react";
import { Prefetch, trpc } from "#trpc/server.tsx";
import { Storage } from "./storage.tsx";

export const metadata = { title: "Storage" };

export default function StoragePage(): ReactNode {
  return (
    <Prefetch queries={[trpc.history.storage.queryOptions()]}>
      <Storage />
    </Prefetch>
  );
}

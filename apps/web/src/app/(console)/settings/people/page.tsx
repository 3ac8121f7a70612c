import type { ReactNode } from "react";
import { Prefetch, trpc } from "#trpc/server.tsx";
import { People } from "./people.tsx";

export const metadata = { title: "People" };

export default function PeoplePage(): ReactNode {
  return (
    <Prefetch queries={[trpc.access.people.list.queryOptions()]}>
      <People />
    </Prefetch>
  );
}

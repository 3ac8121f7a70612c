import type { ReactNode } from "react";
import { currentCluster, Prefetch, type SearchParams, trpc } from "#trpc/server.tsx";
import { LIVE_RANGE } from "./load.ts";
import { FleetView } from "./view.tsx";

export const metadata = { title: "Fleet" };

export default async function FleetPage({ searchParams }: { searchParams: SearchParams }): Promise<ReactNode> {
  const name = (await currentCluster(searchParams))?.name;
  const queries = name
    ? [
        trpc.fleet.nodes.queryOptions({ name }),
        trpc.history.nodeTotals.queryOptions({ name, ...LIVE_RANGE }),
        trpc.fleet.accounts.queryOptions({ name }),
      ]
    : [];
  return (
    <Prefetch queries={queries}>
      <FleetView />
    </Prefetch>
  );
}

import type { ReactNode } from "react";
import { PrefetchCluster, type Reads, type SearchParams, trpc } from "#trpc/server.tsx";
import { LIVE_RANGE } from "./load.ts";
import { FleetView } from "./view.tsx";

export const metadata = { title: "Fleet" };

function reads(name: string): Reads {
  return [trpc.history.nodeTotals.queryOptions({ name, ...LIVE_RANGE })];
}

export default function FleetPage({ searchParams }: { searchParams: SearchParams }): ReactNode {
  return (
    <PrefetchCluster searchParams={searchParams} queries={reads}>
      <FleetView />
    </PrefetchCluster>
  );
}

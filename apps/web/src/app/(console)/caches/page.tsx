import { createLoader } from "nuqs/server";
import type { ReactNode } from "react";
import { ClusterScreen } from "#figures/screen.tsx";
import { rangeParams } from "#time/range-params.ts";
import { RangePicker } from "#time/range-picker.tsx";
import { currentCluster, Prefetch, type SearchParams, trpc } from "#trpc/server.tsx";
import { Page } from "#ui/page.tsx";
import { AcceptedRisks } from "./accepted-risks.tsx";
import { ForeignCaches } from "./foreign.tsx";
import { OurCaches } from "./ours.tsx";
import { CacheTotals } from "./totals.tsx";
import { UnprofitableCaches } from "./unprofitable.tsx";

export const metadata = { title: "Caches" };

export default async function CachesPage({ searchParams }: { searchParams: SearchParams }): Promise<ReactNode> {
  const name = (await currentCluster(searchParams))?.name;
  const range = await createLoader(rangeParams)(searchParams);
  const queries = name
    ? [
        trpc.fleet.nodes.queryOptions({ name }),
        trpc.caches.list.queryOptions({ name }),
        trpc.history.clusterTotals.queryOptions({ name, ...range }),
      ]
    : [];
  return (
    <Prefetch queries={queries}>
      <Page title="Caches" actions={<RangePicker />}>
        <ClusterScreen>
          <CacheTotals />
          <OurCaches />
          <UnprofitableCaches />
          <ForeignCaches />
          <AcceptedRisks />
        </ClusterScreen>
      </Page>
    </Prefetch>
  );
}

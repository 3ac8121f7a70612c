import { createLoader } from "nuqs/server";
import type { ReactNode } from "react";
import { LoadCharts } from "#figures/load-charts.tsx";
import { ClusterScreen } from "#figures/screen.tsx";
import { rangeParams } from "#time/range-params.ts";
import { RangePicker } from "#time/range-picker.tsx";
import { currentCluster, Prefetch, type SearchParams, trpc } from "#trpc/server.tsx";
import { Page } from "#ui/page.tsx";
import { Attention } from "./attention.tsx";
import { BestNext } from "./best-next.tsx";
import { Headline } from "./headline.tsx";

export const metadata = { title: "Overview" };

export default async function OverviewPage({ searchParams }: { searchParams: SearchParams }): Promise<ReactNode> {
  const name = (await currentCluster(searchParams))?.name;
  const range = await createLoader(rangeParams)(searchParams);
  const queries = name
    ? [
        trpc.fleet.nodes.queryOptions({ name }),
        trpc.caches.list.queryOptions({ name }),
        trpc.alerts.list.queryOptions({ state: "firing", cluster: name }),
        trpc.history.clusterTotals.queryOptions({ name, ...range }),
        trpc.history.clusterSeries.queryOptions({ name, ...range }),
      ]
    : [];
  return (
    <Prefetch queries={queries}>
      <Page title="Overview" actions={<RangePicker />}>
        <ClusterScreen>
          <div className="flex flex-col gap-3">
            <Attention />
            <Headline />
            <LoadCharts height={170} />
          </div>
          <BestNext />
        </ClusterScreen>
      </Page>
    </Prefetch>
  );
}

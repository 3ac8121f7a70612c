import { createLoader } from "nuqs/server";
import type { ReactNode } from "react";
import { LoadCharts } from "#figures/load-charts.tsx";
import { ClusterScreen } from "#figures/screen.tsx";
import { RangePicker } from "#time/range-picker.tsx";
import { currentCluster, Prefetch, type SearchParams, trpc } from "#trpc/server.tsx";
import { Page } from "#ui/page.tsx";
import { QueryList } from "./list.tsx";
import { listInput, listParams } from "./params.ts";

export const metadata = { title: "Queries" };

export default async function QueriesPage({ searchParams }: { searchParams: SearchParams }): Promise<ReactNode> {
  const name = (await currentCluster(searchParams))?.name;
  const params = await createLoader(listParams)(searchParams);
  const { from, to } = params;
  const queries = name
    ? [
        trpc.fleet.nodes.queryOptions({ name }),
        trpc.history.clusterSeries.queryOptions({ name, from, to }),
        trpc.history.clusterTotals.queryOptions({ name, from, to }),
        trpc.history.facets.queryOptions({ name }),
        trpc.history.queries.queryOptions(listInput(name, params)),
      ]
    : [];
  return (
    <Prefetch queries={queries}>
      <Page title="Queries" actions={<RangePicker />}>
        <ClusterScreen>
          <LoadCharts height={120} />
          <QueryList />
        </ClusterScreen>
      </Page>
    </Prefetch>
  );
}

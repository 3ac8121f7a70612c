import { createLoader } from "nuqs/server";
import type { ReactNode } from "react";
import { LoadCharts } from "#figures/load-charts.tsx";
import { loadReads } from "#figures/load-reads.ts";
import { ClusterScreen } from "#figures/screen.tsx";
import type { Range } from "#time/range.ts";
import { RangePicker } from "#time/range-picker.tsx";
import { PrefetchCluster, type Reads, type SearchParams, trpc } from "#trpc/server.tsx";
import { Page } from "#ui/page.tsx";
import { QueryList } from "./list.tsx";
import { listInput, listParams } from "./params.ts";

export const metadata = { title: "Queries" };

export default async function QueriesPage({ searchParams }: { searchParams: SearchParams }): Promise<ReactNode> {
  const params = await createLoader(listParams)(searchParams);
  const reads = (name: string, range: Range): Reads => [
    trpc.history.queries.queryOptions(listInput(name, params)),
    trpc.history.facets.queryOptions({ name }),
    ...loadReads(name, range),
  ];
  return (
    <PrefetchCluster searchParams={searchParams} queries={reads}>
      <Page title="Queries" actions={<RangePicker />}>
        <ClusterScreen>
          <LoadCharts height={120} />
          <QueryList />
        </ClusterScreen>
      </Page>
    </PrefetchCluster>
  );
}

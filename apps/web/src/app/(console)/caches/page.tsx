import type { ReactNode } from "react";
import { ClusterScreen } from "#figures/screen.tsx";
import type { Range } from "#time/range.ts";
import { RangePicker } from "#time/range-picker.tsx";
import type { Outputs } from "#trpc/query-client.ts";
import { getQueryClient, PrefetchCluster, type Reads, readAhead, type SearchParams, trpc } from "#trpc/server.tsx";
import { Page } from "#ui/page.tsx";
import { AcceptedRisks } from "./accepted-risks.tsx";
import { figuresOptions } from "./figures-options.ts";
import { ForeignCaches } from "./foreign.tsx";
import { OurCaches } from "./ours.tsx";
import { CacheTotals } from "./totals.tsx";
import { UnprofitableCaches } from "./unprofitable.tsx";

export const metadata = { title: "Caches" };

async function reads(name: string, range: Range): Promise<Reads> {
  const client = getQueryClient();
  const list = trpc.caches.list.queryOptions({ name });
  const ids = (await readAhead<Outputs["caches"]["list"]>(list))?.items.map(({ id }) => id) ?? [];
  return [
    list,
    figuresOptions(name, range, ids, (input) => client.fetchQuery(trpc.history.queries.queryOptions(input))),
    trpc.history.clusterTotals.queryOptions({ name, ...range }),
  ];
}

export default function CachesPage({ searchParams }: { searchParams: SearchParams }): ReactNode {
  return (
    <PrefetchCluster searchParams={searchParams} queries={reads}>
      <Page title="Caches" actions={<RangePicker />}>
        <ClusterScreen>
          <CacheTotals />
          <OurCaches />
          <UnprofitableCaches />
          <ForeignCaches />
          <AcceptedRisks />
        </ClusterScreen>
      </Page>
    </PrefetchCluster>
  );
}

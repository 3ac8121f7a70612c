import type { ReactNode } from "react";
import { LoadCharts } from "#figures/load-charts.tsx";
import { loadReads } from "#figures/load-reads.ts";
import { ClusterScreen } from "#figures/screen.tsx";
import type { Range } from "#time/range.ts";
import { RangePicker } from "#time/range-picker.tsx";
import { PrefetchCluster, type Reads, type SearchParams, trpc } from "#trpc/server.tsx";
import { Page } from "#ui/page.tsx";
import { Attention } from "./attention.tsx";
import { BestNext } from "./best-next.tsx";
import { Headline } from "./headline.tsx";
import { MOST_SUGGESTED } from "./suggested.ts";

export const metadata = { title: "Overview" };

function reads(name: string, range: Range): Reads {
  return [
    trpc.caches.list.queryOptions({ name }),
    trpc.alerts.list.queryOptions({ state: "firing", cluster: name }),
    trpc.advisor.opportunities.queryOptions({ name, limit: MOST_SUGGESTED }),
    ...loadReads(name, range),
  ];
}

export default function OverviewPage({ searchParams }: { searchParams: SearchParams }): ReactNode {
  return (
    <PrefetchCluster searchParams={searchParams} queries={reads}>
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
    </PrefetchCluster>
  );
}

import type { ReactNode } from "react";
import { findInCluster } from "#server/in-cluster.ts";
import { ALL_TIME, loadRange } from "#time/range-params.ts";
import { getQueryClient, Prefetch, type SearchParams, trpc } from "#trpc/server.tsx";
import { CacheSection } from "./cache.tsx";
import { ChangesSection } from "./changes.tsx";
import { ChartsSection } from "./charts.tsx";
import { Forecast } from "./forecast.tsx";
import { layOut } from "./lay-out.ts";
import { QueryScreen } from "./query.tsx";
import { SafetySection } from "./safety.tsx";
import { StatementSection } from "./statement.tsx";
import { TrialSection } from "./trial/section.tsx";
import { VariantsSection } from "./variants.tsx";

interface PageProps {
  params: Promise<{ id: string }>;
  searchParams: SearchParams;
}

export async function generateMetadata({ params }: PageProps): Promise<{ title: string }> {
  return { title: `Query ${(await params).id}` };
}

export default async function QueryPage({ params, searchParams }: PageProps): Promise<ReactNode> {
  const { id, cluster } = await findInCluster("query", (await params).id, searchParams);
  const range = await loadRange(searchParams);
  const query = trpc.queries.get.queryOptions({ id });
  const { text } = await getQueryClient().fetchQuery(query);
  const subject = { name: cluster, queryId: id };
  const queries = [
    query,
    trpc.history.markers.queryOptions({ ...subject, ...range }),
    trpc.history.markers.queryOptions({ ...subject, ...ALL_TIME }),
    trpc.trials.list.queryOptions({ id }),
    trpc.history.querySeries.queryOptions({ id, ...range }),
    trpc.history.queryTotals.queryOptions({ id, ...range }),
  ];
  return (
    <Prefetch queries={queries}>
      <QueryScreen id={id}>
        <div className="grid items-start gap-6 xl:grid-cols-[minmax(0,1fr)_22rem]">
          <div className="flex min-w-0 flex-col gap-6 max-xl:contents">
            <StatementSection laidOut={layOut(text)} />
            <ChartsSection />
            <ChangesSection />
            <TrialSection />
            <VariantsSection />
          </div>
          <div className="flex min-w-0 flex-col gap-6 max-xl:row-start-2">
            <CacheSection>
              <Forecast />
            </CacheSection>
            <SafetySection />
          </div>
        </div>
      </QueryScreen>
    </Prefetch>
  );
}

import { createLoader } from "nuqs/server";
import type { ReactNode } from "react";
import { ClusterScreen } from "#figures/screen.tsx";
import type { Outputs } from "#trpc/query-client.ts";
import { currentCluster, PrefetchCluster, type Reads, readAhead, type SearchParams, trpc } from "#trpc/server.tsx";
import { ButtonLink } from "#ui/button.tsx";
import { Page } from "#ui/page.tsx";
import { type CompareParams, compareInput, compareParams, markersInput } from "./params.ts";
import { SavedMenu } from "./saved.tsx";
import { CompareView } from "./view.tsx";

export const metadata = { title: "Compare" };

async function reads(name: string, params: CompareParams): Promise<Reads> {
  const { savedComparison, compare, compareEvent, markers } = trpc.history;
  if (params.saved !== null) return [savedComparison.queryOptions({ id: params.saved })];
  const read =
    params.event === null
      ? compare.queryOptions(compareInput(name, params, "UTC"))
      : compareEvent.queryOptions({ id: params.event });
  const comparison = await readAhead<Outputs["history"]["compare"]>(read);
  return comparison ? [read, markers.queryOptions(markersInput(comparison))] : [];
}

export default async function ComparePage({ searchParams }: { searchParams: SearchParams }): Promise<ReactNode> {
  const name = (await currentCluster(searchParams))?.name;
  const params = await createLoader(compareParams)(searchParams);
  const actions = name && (
    <>
      <ButtonLink variant="ghost" href={`/runs?${new URLSearchParams({ cluster: name })}`}>
        Compare runs
      </ButtonLink>
      <SavedMenu name={name} />
    </>
  );
  return (
    <PrefetchCluster searchParams={searchParams} queries={(name) => reads(name, params)}>
      <Page title="Compare" actions={actions}>
        <ClusterScreen>
          <CompareView />
        </ClusterScreen>
      </Page>
    </PrefetchCluster>
  );
}

import { createLoader } from "nuqs/server";
import type { ReactNode } from "react";
import { ClusterScreen } from "#figures/screen.tsx";
import { currentCluster, Prefetch, type SearchParams, trpc } from "#trpc/server.tsx";
import { ButtonLink } from "#ui/button.tsx";
import { Page } from "#ui/page.tsx";
import { type CompareParams, compareInput, compareParams } from "./params.ts";
import { SavedMenu } from "./saved.tsx";
import { CompareView } from "./view.tsx";

export const metadata = { title: "Compare" };

function comparisonQuery(name: string, params: CompareParams): { queryKey: readonly unknown[] } {
  if (params.saved !== null) return trpc.history.savedComparison.queryOptions({ id: params.saved });
  if (params.event !== null) return trpc.history.compareEvent.queryOptions({ id: params.event });
  return trpc.history.compare.queryOptions(compareInput(name, params, "UTC"));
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
    <Prefetch queries={name ? [trpc.fleet.nodes.queryOptions({ name }), comparisonQuery(name, params)] : []}>
      <Page title="Compare" actions={actions}>
        <ClusterScreen>
          <CompareView />
        </ClusterScreen>
      </Page>
    </Prefetch>
  );
}

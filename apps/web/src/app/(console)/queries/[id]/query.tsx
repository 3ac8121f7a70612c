"use client";
import { useSuspenseQuery } from "@tanstack/react-query";
import { createContext, type ReactNode, use } from "react";
import { CacheControlsProvider } from "#caches/provider.tsx";
import { useHref, WithCluster } from "#shell/cluster.tsx";
import { RangePicker } from "#time/range-picker.tsx";
import { useTRPC } from "#trpc/client.tsx";
import type { Outputs } from "#trpc/query-client.ts";
import { Page } from "#ui/page.tsx";

type ShownQuery = Outputs["queries"]["get"];

const QueryContext = createContext<ShownQuery | null>(null);

/** The query that this screen is about, kept fresh. */
export function useShownQuery(): ShownQuery {
  const query = use(QueryContext);
  if (!query) throw new Error("A section of the Query screen needs a QueryScreen above it.");
  return query;
}

export function QueryScreen({ id, children }: { id: number; children: ReactNode }): ReactNode {
  const { data: query } = useSuspenseQuery(useTRPC().queries.get.queryOptions({ id }));
  const parent = { href: useHref()("/queries"), label: "Queries" };
  return (
    <Page title={`Query ${id}`} parent={parent} actions={<RangePicker />}>
      <QueryContext value={query}>
        <WithCluster>
          {(cluster) => <CacheControlsProvider cluster={cluster}>{children}</CacheControlsProvider>}
        </WithCluster>
      </QueryContext>
    </Page>
  );
}

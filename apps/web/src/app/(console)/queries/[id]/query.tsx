"use client";
import { useSuspenseQuery } from "@tanstack/react-query";
import { createContext, type ReactNode, use } from "react";
import { CacheControlsProvider } from "#caches/provider.tsx";
import { useCluster } from "#shell/cluster.tsx";
import { useTRPC } from "#trpc/client.tsx";
import type { Outputs } from "#trpc/query-client.ts";

export type ShownQuery = Outputs["queries"]["get"];

const QueryContext = createContext<ShownQuery | null>(null);

/** The query that this screen is about, kept fresh. */
export function useShownQuery(): ShownQuery {
  const query = use(QueryContext);
  if (!query) throw new Error("A section of the Query screen needs a QueryProvider above it.");
  return query;
}

export function QueryProvider({ id, children }: { id: number; children: ReactNode }): ReactNode {
  const { data: query } = useSuspenseQuery(useTRPC().queries.get.queryOptions({ id }));
  const cluster = useCluster().clusters.find((each) => each.id === query.clusterId);
  return (
    cluster && (
      <QueryContext value={query}>
        <CacheControlsProvider cluster={cluster}>{children}</CacheControlsProvider>
      </QueryContext>
    )
  );
}

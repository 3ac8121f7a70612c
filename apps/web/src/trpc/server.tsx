import { appRouter } from "@cachedeck/api/root";
import type { Context } from "@cachedeck/api/trpc";
import { dehydrate, type FetchQueryOptions, HydrationBoundary } from "@tanstack/react-query";
import { createTRPCOptionsProxy } from "@trpc/tanstack-react-query";
import { headers } from "next/headers";
import { redirect } from "next/navigation";
import { cache, type ReactNode } from "react";
import { getApi } from "#server/api.ts";
import type { Range } from "#time/range.ts";
import { loadRange } from "#time/range-params.ts";
import { createQueryClient, type Outputs } from "./query-client.ts";

export const getContext = cache(async (): Promise<Context> => {
  const requestHeaders = await headers();
  return (await getApi()).createContext(requestHeaders);
});

/** Sends anyone who is not signed in to do so, and back here afterwards. */
export async function requireSignIn(): Promise<void> {
  if ((await getContext()).actor) return;
  const next = (await headers()).get("x-path") ?? "/";
  redirect(next === "/" ? "/sign-in" : `/sign-in?${new URLSearchParams({ next })}`);
}

export const getQueryClient = cache(createQueryClient);

export const trpc = createTRPCOptionsProxy({ router: appRouter, ctx: getContext, queryClient: getQueryClient });

export type SearchParams = Promise<Record<string, string | string[] | undefined>>;

/** The server's twin of `useCluster`. */
export async function currentCluster(searchParams: SearchParams): Promise<Outputs["fleet"]["clusters"][number] | null> {
  await requireSignIn();
  const { cluster: name } = await searchParams;
  const clusters = await getQueryClient().fetchQuery(trpc.fleet.clusters.queryOptions());
  return clusters.find((cluster) => !name || cluster.name === name) ?? null;
}

/** Results of `trpc.….queryOptions(input)`. One that fails is left for the browser to try and report. */
export type Reads = { queryKey: readonly unknown[] }[];

/** For a read whose result decides what else to prefetch. `undefined` if it fails. */
export async function readAhead<Data>(read: Reads[number]): Promise<Data | undefined> {
  await getQueryClient().prefetchQuery(read as FetchQueryOptions);
  return getQueryClient().getQueryData<Data>(read.queryKey);
}

interface PrefetchProps {
  queries: Reads;
  children: ReactNode;
}

export async function Prefetch({ queries, children }: PrefetchProps): Promise<ReactNode> {
  await requireSignIn();
  const client = getQueryClient();
  await Promise.all(queries.map((query) => client.prefetchQuery(query as FetchQueryOptions)));
  const asked = new Set(queries.map(({ queryKey }) => client.getQueryCache().find({ queryKey })));
  const state = dehydrate(client, {
    shouldDehydrateQuery: (query) => asked.has(query) && query.state.status === "success",
  });
  return <HydrationBoundary state={state}>{children}</HydrationBoundary>;
}

interface PrefetchClusterProps {
  searchParams: SearchParams;
  queries: (name: string, range: Range) => Reads | Promise<Reads>;
  children: ReactNode;
}

/** Prefetches the current cluster's nodes, and what a screen reads of it over the range in the address. */
export async function PrefetchCluster({ searchParams, queries, children }: PrefetchClusterProps): Promise<ReactNode> {
  const name = (await currentCluster(searchParams))?.name;
  const reads = name
    ? [trpc.fleet.nodes.queryOptions({ name }), ...(await queries(name, await loadRange(searchParams)))]
    : [];
  return <Prefetch queries={reads}>{children}</Prefetch>;
}

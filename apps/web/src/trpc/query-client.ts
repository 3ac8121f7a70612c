import type { AppRouter } from "@cachedeck/api/root";
import { isServer, QueryClient, type QueryClientConfig } from "@tanstack/react-query";
import type { inferRouterInputs, inferRouterOutputs } from "@trpc/server";

export type Outputs = inferRouterOutputs<AppRouter>;
export type Inputs = inferRouterInputs<AppRouter>;

declare module "@tanstack/react-query" {
  interface Register {
    /** `live: false` keeps a query from being read again on each signal and change. */
    queryMeta: { live?: boolean };
    /** `inline: true` says that the screen shows the failure, so it gets no toast. */
    mutationMeta: { inline?: boolean };
  }
}

/** How long a read outlives the screen that made it. */
const KEPT_MS = 30_000;

export function createQueryClient(config?: QueryClientConfig): QueryClient {
  const defaultOptions = {
    // The browser often runs beside the server, where being offline says nothing. Live signals do the retrying.
    queries: { staleTime: 1000, gcTime: isServer ? Infinity : KEPT_MS, retry: false, networkMode: "always" },
    mutations: { networkMode: "always" },
    // React sends one string several times faster than the thousands of objects in it.
    dehydrate: { serializeData: JSON.stringify },
    hydrate: { deserializeData: JSON.parse },
  } as const;
  return new QueryClient({ ...config, defaultOptions });
}

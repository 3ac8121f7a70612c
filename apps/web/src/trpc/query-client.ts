import type { AppRouter } from "@cachedeck/api/root";
import { QueryClient, type QueryClientConfig } from "@tanstack/react-query";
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

export function createQueryClient(config?: QueryClientConfig): QueryClient {
  // The browser often runs beside the server, where being offline says nothing. Live signals do the retrying.
  const defaultOptions = {
    queries: { staleTime: 4000, retry: false, networkMode: "always" },
    mutations: { networkMode: "always" },
  } as const;
  return new QueryClient({ ...config, defaultOptions });
}

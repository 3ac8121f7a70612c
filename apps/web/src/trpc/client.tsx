"use client";
import type { AppRouter } from "@cachedeck/api/root";
import { MutationCache, type Query, QueryCache, type QueryClient, QueryClientProvider } from "@tanstack/react-query";
import {
  createTRPCClient,
  httpBatchStreamLink,
  httpSubscriptionLink,
  isTRPCClientError,
  splitLink,
} from "@trpc/client";
import { createTRPCContext } from "@trpc/tanstack-react-query";
import { type ReactNode, useState } from "react";
import { explainError } from "#ui/problem.tsx";
import { toast } from "#ui/toast.tsx";
import { createQueryClient } from "./query-client.ts";

const url = "/api/trpc";

const { TRPCProvider, useTRPC } = createTRPCContext<AppRouter>();

export { useTRPC };

export const trpcClient = createTRPCClient<AppRouter>({
  links: [
    splitLink({
      condition: (operation) => operation.type === "subscription",
      true: httpSubscriptionLink({ url }),
      // POST keeps search text out of access logs, and long inputs out of the address.
      false: httpBatchStreamLink({ url, methodOverride: "POST", maxItems: 20 }),
    }),
  ],
});

export function isLive(query: Query): boolean {
  return query.meta?.live !== false;
}

/** The server answers a reload with the sign-in page, which leads back here. */
export function reloadIfSignedOut(error: unknown): void {
  if (isTRPCClientError<AppRouter>(error) && error.data?.code === "UNAUTHORIZED") location.reload();
}

function createBrowserQueryClient(): QueryClient {
  const client: QueryClient = createQueryClient({
    queryCache: new QueryCache({ onError: reloadIfSignedOut }),
    mutationCache: new MutationCache({
      onSettled: () => void client.invalidateQueries({ predicate: isLive }),
      onError(error, _variables, _result, mutation) {
        reloadIfSignedOut(error);
        const { message, fix } = explainError(error);
        if (!mutation.meta?.inline) toast({ failed: true, title: message, description: fix });
      },
    }),
  });
  return client;
}

export function ApiProvider({ children }: { children: ReactNode }): ReactNode {
  const [queryClient] = useState(createBrowserQueryClient);
  return (
    <QueryClientProvider client={queryClient}>
      <TRPCProvider trpcClient={trpcClient} queryClient={queryClient}>
        {children}
      </TRPCProvider>
    </QueryClientProvider>
  );
}

import { hasRole, type Role } from "@cachedeck/core/access/role";
import { useSuspenseQuery } from "@tanstack/react-query";
import { useTRPC } from "#trpc/client.tsx";
import type { Outputs } from "#trpc/query-client.ts";

/** The console's layout has loaded this, so it never suspends. */
export function useMe(): Outputs["access"]["me"] {
  return useSuspenseQuery(useTRPC().access.me.queryOptions()).data;
}

/** For hiding what the server would refuse. */
export function useCan(role: Role): boolean {
  return hasRole(useMe().role, role);
}

import type { CacheSpec, CacheState, Finding, NodeCacheState, PlacementState } from "@cachedeck/core/caches/cache";
import type { CacheOption } from "@cachedeck/core/caches/options";
import type { ObservedRule } from "@cachedeck/core/caches/rule";
import type { Problem } from "@cachedeck/core/fleet/node";
import type { ReasonCode, Verdict } from "@cachedeck/core/safety/verdict";
import type { Cache, Placement, Prisma, Query } from "../generated/client.ts";
import type { Typed } from "../json.ts";
import type { Entities } from "../store.ts";

export interface Adoption {
  nodeId: number;
  ref: string;
}

export type StoredCache = Typed<
  Cache,
  Pick<CacheSpec, "wanted" | "engine" | "kind" | "accepted"> & {
    adoptions: Adoption[];
    state: CacheState;
    nodeStates: NodeCacheState[];
    obstacles: Finding[];
    diagnosis: Finding[];
  }
>;
export type StoredQuery = Typed<Query, { verdict: Verdict; options: CacheOption[] }>;
export type StoredPlacement = Typed<
  Placement,
  { state: PlacementState; rules: ObservedRule[]; problem: Problem | null }
>;

export async function findCaches(
  entities: Entities,
  where: Prisma.CacheWhereInput,
): Promise<(StoredCache & { query: StoredQuery })[]> {
  const rows: unknown = await entities.cache.findMany({ where, include: { query: true }, orderBy: { id: "asc" } });
  return rows as (StoredCache & { query: StoredQuery })[];
}

export async function findQueries(
  entities: Entities,
  where: Prisma.QueryWhereInput,
): Promise<(StoredQuery & { cache: StoredCache | null })[]> {
  const rows: unknown = await entities.query.findMany({ where, include: { cache: true } });
  return rows as (StoredQuery & { cache: StoredCache | null })[];
}

export async function findPlacements(
  entities: Entities,
  where: Prisma.PlacementWhereInput,
): Promise<StoredPlacement[]> {
  return (await entities.placement.findMany({ where })) as unknown as StoredPlacement[];
}

export async function readAcceptedByAccount(entities: Entities, clusterId: number): Promise<Map<string, ReasonCode[]>> {
  const accounts = await entities.databaseAccount.findMany({
    where: { clusterId, accepted: { isEmpty: false } },
    select: { name: true, accepted: true },
  });
  return new Map(accounts.map(({ name, accepted }) => [name, accepted as ReasonCode[]]));
}

export function specOf(cache: StoredCache): CacheSpec {
  const { wanted, engine, kind, ttlMs, refreshMs, accounts, nodeIds, excludedNodeIds, accepted, expiresAt } = cache;
  return {
    wanted,
    engine,
    kind,
    ttlMs,
    refreshMs,
    accounts,
    nodeIds,
    excludedNodeIds,
    accepted,
    expiresAt: expiresAt?.toISOString() ?? null,
  };
}

/** A removed cache is gone for the user, unless some node could not be cleared of it. */
export function exists(cache: Pick<StoredCache, "wanted" | "state">): boolean {
  return cache.wanted !== "removed" || cache.state === "partial";
}

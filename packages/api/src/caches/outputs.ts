import { CACHE_STATES, CACHE_WISHES, NODE_CACHE_STATES } from "@cachedeck/core/caches/cache";
import { CACHE_KINDS } from "@cachedeck/core/caches/rule";
import { REASON_CODES } from "@cachedeck/core/safety/verdict";
import type { StoredCache } from "@cachedeck/db/caches/stored";
import { z } from "zod";
import { engine, problem } from "../fleet/outputs.ts";

export const verdict = z.enum(["safe", "caution", "unsafe"]);
export const reasonCode = z.enum(REASON_CODES);
export const reason = z.object({ code: reasonCode, verdict: verdict.exclude(["safe"]), message: z.string() });

export const cacheInfo = z.object({
  id: z.number(),
  queryId: z.number(),
  state: z.enum(CACHE_STATES).describe("As observed"),
  wanted: z.enum(CACHE_WISHES),
  engine,
  kind: z.enum(CACHE_KINDS),
  ttlMs: z.number(),
  refreshMs: z.number().nullable(),
  accounts: z.array(z.string()),
  accepted: z.array(reasonCode),
  nodeIds: z.array(z.number()).describe("The nodes chosen. Empty means all"),
  excludedNodeIds: z.array(z.number()).describe("Nodes left alone since a hand edit there was accepted"),
  nodes: z.array(
    z.object({ nodeId: z.number(), name: z.string(), state: z.enum(NODE_CACHE_STATES), problem: problem.nullable() }),
  ),
  diagnosis: z.array(z.object({ code: z.string(), message: z.string() })),
  owner: z.string(),
  createdAt: z.string(),
  changedAt: z.string(),
  expiresAt: z.string().nullable(),
});
export type CacheInfo = z.infer<typeof cacheInfo>;

export function describeCache(cache: StoredCache): CacheInfo {
  return {
    ...cache,
    nodes: cache.nodeStates,
    diagnosis: [...cache.obstacles, ...cache.diagnosis],
    createdAt: cache.createdAt.toISOString(),
    changedAt: cache.changedAt.toISOString(),
    expiresAt: cache.expiresAt?.toISOString() ?? null,
  };
}

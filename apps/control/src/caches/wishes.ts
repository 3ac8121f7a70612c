import type { CacheSpec } from "@cachedeck/core/caches/cache";
import { bestReasons, type Coverage } from "@cachedeck/core/caches/options";
import { coverageOfSpec, rulesOf } from "@cachedeck/core/caches/request";
import type { CacheRule } from "@cachedeck/core/caches/rule";
import { changeCache } from "@cachedeck/db/caches/change";
import { findCaches, readAcceptedByAccount, type StoredCache, specOf } from "@cachedeck/db/caches/stored";
import { CONTROL } from "@cachedeck/db/events";
import type { Store } from "@cachedeck/db/store";

/** What is wanted of one cache now. */
export interface Wish {
  cache: StoredCache;
  spec: CacheSpec;
  /** `null` when no node of its engine and kind is left. */
  coverage: Coverage | null;
  /** What each of its nodes should hold. Empty unless it is on. */
  rules: CacheRule[];
  /** The digests of all the query's variants. */
  digests: string[];
}

export interface Wishes {
  /** By cache id. Removed caches stay until every node is clear of them. */
  open: Map<number, Wish>;
  /** Caches that are long gone. A node that is restored from an old disk may bring their rules back. */
  closedIds: Set<number>;
}

/** Why control itself must end a cache: it has run out, or nothing that it covered is safe any more. */
function endingOf(
  spec: CacheSpec,
  coverage: Coverage | null,
): { wanted: "removed" | "withdrawn"; reason: string } | null {
  if (spec.wanted !== "removed" && spec.expiresAt !== null && Date.parse(spec.expiresAt) <= Date.now()) {
    return { wanted: "removed", reason: "it expired" };
  }
  if (spec.wanted !== "on" || !coverage || coverage.covered.length > 0 || coverage.leftOut.length === 0) return null;
  const reasons = bestReasons(coverage.leftOut);
  return { wanted: "withdrawn", reason: reasons.map(({ message }) => message).join(" ") };
}

export async function loadWishes(store: Store, cluster: { id: number; cachesPaused: boolean }): Promise<Wishes> {
  const clusterId = cluster.id;
  const closed = { wanted: "removed", state: "removed" };
  const [caches, closedRows, acceptedByAccount] = await Promise.all([
    findCaches(store.prisma, { clusterId, NOT: closed }),
    store.prisma.cache.findMany({ where: { clusterId, ...closed }, select: { id: true } }),
    readAcceptedByAccount(store.prisma, clusterId),
  ]);
  const open = new Map<number, Wish>();
  for (const { query, ...cache } of caches) {
    const stored = specOf(cache);
    const coverage = coverageOfSpec(stored, { options: query.options, acceptedByAccount });
    const ending = endingOf(stored, coverage);
    if (ending) {
      // Judged again under the cache's lock, in case a person has just changed it.
      await changeCache(
        store,
        CONTROL,
        query.id,
        ({ current, setting }) => {
          const spec = current ?? stored;
          return { ...spec, wanted: endingOf(spec, coverageOfSpec(spec, setting))?.wanted ?? spec.wanted };
        },
        { reason: ending.reason },
      );
    }
    const paused = cluster.cachesPaused && stored.wanted === "on";
    const spec: CacheSpec = { ...stored, wanted: ending?.wanted ?? (paused ? "paused" : stored.wanted) };
    const rules = spec.wanted === "on" && coverage ? rulesOf(cache.id, spec, coverage) : [];
    const digests = query.options.flatMap(({ variants }) => variants.map(({ digest }) => digest));
    open.set(cache.id, { cache, spec, coverage, rules, digests });
  }
  return { open, closedIds: new Set(closedRows.map(({ id }) => id)) };
}

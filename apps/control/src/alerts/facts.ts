import type { ClusterFacts } from "@cachedeck/core/alerts/built-in";
import { exists, findCaches } from "@cachedeck/db/caches/stored";
import { findServers, type StoredNode } from "@cachedeck/db/fleet/nodes";
import type { Entities } from "@cachedeck/db/store";

export interface Facts extends ClusterFacts {
  clusterId: number;
  nodes: StoredNode[];
  /** The caches that should be hitting now. `ttlMs` is 0 where entries do not expire. */
  watched: (ClusterFacts["caches"][number] & { ttlMs: number })[];
}

/** `null` once the cluster has been deleted. */
export async function readFacts(entities: Entities, clusterId: number): Promise<Facts | null> {
  const cluster = await entities.cluster.findUnique({ where: { id: clusterId } });
  if (!cluster) return null;
  const stored = (await findCaches(entities, { clusterId })).filter(exists);
  const withdrawnIds = stored.filter(({ wanted }) => wanted === "withdrawn").map(({ queryId }) => queryId);
  const withdrawals =
    withdrawnIds.length === 0
      ? []
      : await entities.event.findMany({
          where: { queryId: { in: withdrawnIds }, kind: "cache.withdrawn" },
          orderBy: { id: "desc" },
        });
  const caches = stored.map(({ queryId, query, wanted, kind, ttlMs, changedAt, nodeStates, obstacles, diagnosis }) => ({
    queryId,
    cluster: cluster.name,
    sql: query.text,
    findings: [...obstacles, ...diagnosis],
    wanted,
    kind,
    ttlMs: kind === "deep" ? 0 : ttlMs,
    changedAt,
    nodeStates,
    withdrawal: withdrawals.find((event) => event.queryId === queryId)?.summary ?? null,
  }));
  return {
    clusterId,
    name: cluster.name,
    nodes: await findServers(entities, clusterId),
    caches,
    watched: cluster.cachesPaused ? [] : caches.filter(({ wanted }) => wanted === "on"),
  };
}

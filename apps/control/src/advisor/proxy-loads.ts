import type { ProxyLoad } from "@cachedeck/core/advisor/forecast/outlook";
import { type CacheReading, occupancyOf, type PurgeTraits } from "@cachedeck/core/advisor/purge";
import type { Round } from "../cluster/task.ts";
import { HORIZON_MS } from "./sample-book.ts";

/** The share of a proxy's traffic count that one round keeps. */
const TRAFFIC_MEMORY = 0.95;

interface Past {
  queries: number;
  readings: (CacheReading & { atMs: number })[];
}

/** How a cluster's traffic has lately been spread over its proxies, and how full their caches have been. */
export class ProxyLoads {
  readonly #byNode = new Map<number, Past>();

  observe({ atMs, batches }: Round): void {
    for (const { fromMs, toMs, nodes } of batches) {
      for (const { nodeId, counters, gauges } of nodes) {
        const past = this.#byNode.get(nodeId) ?? { queries: 0, readings: [] };
        this.#byNode.set(nodeId, past);
        past.queries = past.queries * TRAFFIC_MEMORY + (counters.queries ?? 0);
        const { cacheEntries: entries, cacheBytes: bytes, cacheLimitBytes: limitBytes } = gauges;
        if (entries === undefined || bytes === undefined || limitBytes === undefined) continue;
        const { cacheStores: stores = 0, cacheEvictions: purged = 0 } = counters;
        past.readings.push({ atMs, periodMs: toMs - fromMs, stores, purged, entries, bytes, limitBytes });
        while ((past.readings[0]?.atMs ?? atMs) < atMs - HORIZON_MS) past.readings.shift();
      }
    }
  }

  /** Those of the nodes that have traffic. */
  among(nodeIds: readonly number[], purge: PurgeTraits | null): ProxyLoad[] {
    const busy = nodeIds.flatMap((id) => this.#byNode.get(id) ?? []).filter(({ queries }) => queries >= 1);
    if (busy.length === 0) return [{ share: 1, memory: null }];
    const total = busy.reduce((sum, { queries }) => sum + queries, 0);
    return busy.map(({ queries, readings }) => {
      const limitBytes = readings.at(-1)?.limitBytes;
      const memory = purge && limitBytes !== undefined ? { ...occupancyOf(readings, purge), limitBytes } : null;
      return { share: queries / total, memory };
    });
  }
}

import type { BackendPoll, Poll, ProxyDelta } from "@cachedeck/core/fleet/poll";
import { QuerySums } from "@cachedeck/core/fleet/sums";
import { countingOf, isProxy } from "@cachedeck/core/fleet/topology";
import type { Period } from "@cachedeck/core/history/period";
import type { PlacementSample, SampleBatch } from "@cachedeck/core/history/sample";
import { floorTo } from "@cachedeck/core/history/tiers";
import type { FleetNode } from "../fleet/node.ts";
import type { Catalog } from "./catalog.ts";

export type Reading =
  { role: "proxy"; node: FleetNode; poll: Poll<ProxyDelta> } | { role: "backend"; node: FleetNode; poll: BackendPoll };

export interface BatchSetting {
  clusterId: number;
  pollIntervalMs: number;
  nodes: readonly FleetNode[];
  catalog: Catalog;
  cachedQueryIds: ReadonlySet<number>;
}

/** A poll closes the slot before the one that it falls in. It covers at least one, even after the clock was set back. */
function periodOf({ sinceMs, atMs }: Poll<unknown>, intervalMs: number): Period {
  const fromMs = floorTo(Math.min(sinceMs ?? atMs, atMs), intervalMs);
  return { fromMs, toMs: Math.max(floorTo(atMs, intervalMs), fromMs + intervalMs) };
}

/** Sums a round's readings by query, with one batch for each period that they cover. */
export function batchesOf(readings: readonly Reading[], setting: BatchSetting): SampleBatch[] {
  const { clusterId, pollIntervalMs, nodes, catalog, cachedQueryIds } = setting;
  const counting = countingOf(nodes);
  const direct = !nodes.some(isProxy);
  const batches = new Map<string, Omit<SampleBatch, "queries"> & { sums: QuerySums }>();
  for (const { role, node, poll } of readings) {
    const counted = counting.get(node.id);
    if (poll.sinceMs === null || !counted) continue;
    const period = periodOf(poll, pollIntervalMs);
    const key = `${period.fromMs}-${period.toMs}`;
    const batch = batches.get(key) ?? { clusterId, ...period, sums: new QuerySums(), placements: [], nodes: [] };
    batches.set(key, batch);
    batch.nodes.push({ nodeId: node.id, counters: poll.counters, gauges: poll.gauges });
    if (role === "backend") {
      for (const delta of poll.deltas) batch.sums.addBackend(catalog.queryOfBackend(delta), delta, direct);
      continue;
    }
    const placements = new Map<number, PlacementSample>();
    for (const delta of poll.deltas) {
      const queryId = catalog.queryOfProxy(node.engine, delta);
      batch.sums.addProxy(queryId, delta, counted);
      if (!cachedQueryIds.has(queryId)) continue;
      const { calls, hits } = placements.get(queryId) ?? { calls: 0, hits: 0 };
      placements.set(queryId, {
        queryId,
        nodeId: node.id,
        calls: calls + delta.hits + delta.misses,
        hits: hits + delta.hits,
      });
    }
    batch.placements.push(...placements.values());
  }
  return [...batches.values()].map(({ sums, ...batch }) => ({ ...batch, queries: sums.samples }));
}

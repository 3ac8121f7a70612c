import type { Judgement } from "@cachedeck/core/alerts/alert";
import {
  type CacheReading,
  type CacheWatch,
  judgeHitRatio,
  NEW_CACHE_WATCH,
  nextCacheWatch,
} from "@cachedeck/core/alerts/cache-watch";
import { afterRestart } from "@cachedeck/core/alerts/detector";
import type { QuerySample, SampleBatch } from "@cachedeck/core/history/sample";
import type { Round } from "../cluster/task.ts";
import type { Facts } from "./facts.ts";

type Indexed = SampleBatch & { samples: Map<number, QuerySample> };

function readingOf(batches: readonly Indexed[], queryId: number, atMs: number): CacheReading {
  const reading = { atMs, spanMs: 0, calls: 0, hits: 0, cpuUs: 0, cpuExecutions: 0 };
  for (const { fromMs, toMs, samples } of batches) {
    reading.spanMs = Math.max(reading.spanMs, toMs - fromMs);
    for (const field of ["calls", "hits", "cpuUs", "cpuExecutions"] as const) {
      reading[field] += samples.get(queryId)?.[field] ?? 0;
    }
  }
  // An inner layer's hits can be read a moment after the outer layer's calls.
  return { ...reading, hits: Math.min(reading.hits, reading.calls) };
}

/** Each deliberate change gives a cache a new key, and so a new baseline and no alert. */
export function watchKey({ queryId, changedAt }: { queryId: number; changedAt: Date }): string {
  return `hit-ratio:${queryId}:${changedAt.getTime()}`;
}

export function watchHitRatios(
  facts: Facts,
  round: Round,
  previous: Record<string, CacheWatch>,
  openKeys: ReadonlySet<string>,
): { watches: Record<string, CacheWatch>; judgements: Map<string, Judgement> } {
  const indexed = round.batches.map((batch) => ({
    ...batch,
    samples: new Map(batch.queries.map((sample) => [sample.queryId, sample])),
  }));
  const watches: Record<string, CacheWatch> = {};
  const judgements = new Map<string, Judgement>();
  for (const cache of facts.watched) {
    const key = watchKey(cache);
    const holders = new Set(cache.nodeStates.map(({ nodeId }) => nodeId));
    // The poll in which the cache changed mixes its old life with its new one.
    const batches = indexed.filter(
      ({ fromMs, toMs, nodes }) =>
        toMs > fromMs && fromMs >= cache.changedAt.getTime() && nodes.some(({ nodeId }) => holders.has(nodeId)),
    );
    let state = previous[key] ?? NEW_CACHE_WATCH;
    // Someone has accepted the drop as the new normal.
    if (state.alerted && !openKeys.has(key)) state = NEW_CACHE_WATCH;
    if (batches.length > 0) {
      const reading = readingOf(batches, cache.queryId, round.atMs);
      const latelyMs = reading.atMs - 2 * reading.spanMs;
      const restarted = facts.nodes.some(
        ({ id, profile }) => holders.has(id) && (profile?.startedAtMs ?? 0) > latelyMs,
      );
      if (restarted) state = { ...state, watch: afterRestart(state.watch) };
      state = nextCacheWatch(state, reading, cache.ttlMs);
    }
    const judgement = judgeHitRatio(state, cache, round.atMs);
    watches[key] = { ...state, alerted: typeof judgement === "object" };
    judgements.set(key, judgement);
  }
  return { watches, judgements };
}

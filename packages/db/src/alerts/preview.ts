import type { RuleCondition } from "@cachedeck/core/alerts/rule";
import { type CacheChange, type Firing, type RuleReading, replayRule } from "@cachedeck/core/alerts/rule-watch";
import type { CacheSpec } from "@cachedeck/core/caches/cache";
import { NO_TOTALS } from "@cachedeck/core/history/layout";
import { lengthOf } from "@cachedeck/core/history/period";
import { pointsOf } from "@cachedeck/core/history/points";
import { floorTo } from "@cachedeck/core/history/tiers";
import { DAY_MS, MINUTE_MS } from "@cachedeck/core/time/units";
import { findCaches, type StoredCache } from "../caches/stored.ts";
import type { Event } from "../generated/client.ts";
import { type QueryWindow, readQueryWindows } from "../history/counts.ts";
import type { Store } from "../store.ts";

const MAX_CACHES = 50;
/** The last day is replayed by the minute, as a live rule sees it, and the days before in these steps. */
const COARSE_STEP_MS = 10 * MINUTE_MS;

export interface RulePreview {
  /** Newest first. */
  firings: (Firing & { queryId: number; sql: string })[];
  caches: number;
  cachesLeftOut: number;
  stepMs: number;
}

function changesOf(cache: StoredCache, events: readonly Event[]): CacheChange[] {
  let spec: Pick<CacheSpec, "wanted" | "kind" | "ttlMs"> = { ...cache, wanted: "on" };
  let paused = false;
  const changeAt = (at: Date): CacheChange => ({
    atMs: Math.max(at.getTime(), cache.createdAt.getTime()),
    ttlMs: paused || spec.wanted !== "on" ? null : spec.kind === "deep" ? 0 : spec.ttlMs,
  });
  const changes = [changeAt(cache.createdAt)];
  for (const { at, kind, queryId, after } of events) {
    if (queryId !== null && queryId !== cache.queryId) continue;
    if (kind.startsWith("cluster.")) paused = kind === "cluster.paused";
    else if (kind.startsWith("cache.") && after) spec = after as unknown as CacheSpec;
    changes.push(changeAt(at));
  }
  return changes;
}

function readingsOf(windows: readonly QueryWindow[], queryId: number): RuleReading[] {
  const totals = windows.map(({ queries, ...polling }) => ({ ...polling, ...(queries.get(queryId) ?? NO_TOTALS) }));
  return pointsOf(totals, MINUTE_MS, null).map((point) => ({
    ...point.figures,
    atMs: point.toMs,
    spanMs: lengthOf(point),
  }));
}

/** Replays a rule over the last week of the caches that it would cover. */
export async function previewRule(
  { prisma, pool }: Store,
  rule: RuleCondition,
  scope: { clusterId: number | null; queryId: number | null },
  nowMs: number,
): Promise<RulePreview> {
  const covered = await findCaches(prisma, {
    clusterId: scope.clusterId ?? undefined,
    queryId: scope.queryId ?? undefined,
    wanted: { not: "removed" },
  });
  const replayed = covered.slice(0, MAX_CACHES);
  const dayMs = floorTo(nowMs - DAY_MS, COARSE_STEP_MS);
  const stretches = [
    { fromMs: dayMs - 6 * DAY_MS, toMs: dayMs, stepMs: COARSE_STEP_MS },
    { fromMs: dayMs, toMs: floorTo(nowMs, MINUTE_MS), stepMs: MINUTE_MS },
  ];
  const firings: RulePreview["firings"] = [];
  for (const [clusterId, caches] of Map.groupBy(replayed, (cache) => cache.clusterId)) {
    const queryIds = caches.map(({ queryId }) => queryId);
    const windows = await Promise.all(
      stretches.map((each) => readQueryWindows(pool, { ...each, clusterId, queryIds })),
    );
    const events = await prisma.event.findMany({
      where: {
        clusterId,
        OR: [
          { queryId: { in: queryIds }, kind: { startsWith: "cache." } },
          { kind: { in: ["cluster.paused", "cluster.resumed", "node.flushed"] } },
        ],
      },
      orderBy: { id: "asc" },
    });
    for (const cache of caches) {
      const { queryId, query } = cache;
      const found = replayRule(rule, readingsOf(windows.flat(), queryId), changesOf(cache, events));
      firings.push(...found.map((firing) => ({ ...firing, queryId, sql: query.text })));
    }
  }
  return {
    firings: firings.toSorted((a, b) => b.sinceMs - a.sinceMs),
    caches: replayed.length,
    cachesLeftOut: covered.length - replayed.length,
    stepMs: COARSE_STEP_MS,
  };
}

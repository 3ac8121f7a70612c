import { costUsOf, lacksCost, type Measured, percentilesOf } from "@cachedeck/core/history/figures";
import { HISTOGRAM_START, type QueryTotals, unpackCounts, unpackQuery } from "@cachedeck/core/history/layout";
import type { Period } from "@cachedeck/core/history/period";
import type { Polling } from "@cachedeck/core/history/points";
import { sumRecords, type Term } from "@cachedeck/core/history/records";
import type { QueryCounts } from "@cachedeck/core/history/sample";
import { Tally } from "@cachedeck/core/history/tally";
import { floorTo } from "@cachedeck/core/history/tiers";
import { chartWindows } from "@cachedeck/core/history/windows";
import { DAY_MS } from "@cachedeck/core/time/units";
import type { Pool } from "pg";
import { type Scope, Timeline } from "./timeline.ts";

const COST_MEMORY_MS = 36 * DAY_MS;
/** Beyond this many keys it is quicker to read whole buckets than to look each key up. */
const MOST_KEYS_TO_LOOK_UP = 250;

export interface QueriesScope extends Scope {
  /** Every query, when left out. */
  queryIds?: readonly number[] | undefined;
}

export interface QueryMeasures extends Polling {
  /** Queries that did nothing are absent. */
  queries: Map<number, Measured>;
}

export interface QueryWindow extends Polling {
  queries: Map<number, QueryTotals>;
}

export function unpackAll<Value>(
  lists: readonly Term[],
  unpack: (tally: Tally) => Value,
  scratch: Tally = new Tally(),
): Map<number, Value> {
  const values = new Map<number, Value>();
  sumRecords(lists, (key, tally) => values.set(key, unpack(tally)), scratch);
  return values;
}

async function readOverRange<Value>(
  timeline: Timeline,
  queryIds: readonly number[] | undefined,
  unpack: (tally: Tally) => Value,
): Promise<Map<number, Value>> {
  const keys = queryIds && queryIds.length <= MOST_KEYS_TO_LOOK_UP ? queryIds : undefined;
  const [window] = await timeline.readRecords([timeline.range], "query", keys);
  const wanted = queryIds && new Set(queryIds);
  const values = new Map<number, Value>();
  sumRecords(window?.lists ?? [], (queryId, tally) => {
    if (!wanted || wanted.has(queryId)) values.set(queryId, unpack(tally));
  });
  return values;
}

export async function readPolling(timeline: Timeline): Promise<Polling> {
  const [{ polledMs = 0, grainMs = 0 } = {}] = await timeline.readColumns([timeline.range], []);
  return { ...timeline.range, polledMs, grainMs };
}

/** Each query's CPU per execution in the latest bucket before the timeline's range in which it was timed. */
export async function readEarlierCosts(timeline: Timeline, queryIds: readonly number[]): Promise<Map<number, number>> {
  const costsUs = new Map<number, number>();
  if (queryIds.length === 0) return costsUs;
  const toMs = timeline.range.fromMs;
  const earlier = await timeline.at({ fromMs: floorTo(toMs - COST_MEMORY_MS, COST_MEMORY_MS), toMs });
  const scratch = new Tally();
  for (const { lists } of await earlier.readRecords(earlier.bucketsIn(earlier.range), "query", queryIds)) {
    for (const [queryId, counts] of unpackAll(lists, unpackCounts, scratch)) {
      const costUs = costUsOf(counts);
      if (costUs !== null) costsUs.set(queryId, costUs);
    }
  }
  return costsUs;
}

/** All that `figuresOf` needs for each query that did anything in the timeline's range. */
export async function measureQueries(
  timeline: Timeline,
  polledMs: number,
  queryIds?: readonly number[],
): Promise<Map<number, Measured>> {
  const queries = await readOverRange(timeline, queryIds, (tally): Measured => {
    const counts = unpackCounts(tally);
    return { counts, p95: percentilesOf(counts, tally.view(HISTOGRAM_START)), polledMs, lastCostUs: null };
  });
  const lacking = [...queries].filter(([, { counts }]) => lacksCost(counts));
  const costsUs = await readEarlierCosts(
    timeline,
    lacking.map(([queryId]) => queryId),
  );
  for (const [queryId, measured] of lacking) measured.lastCostUs = costsUs.get(queryId) ?? null;
  return queries;
}

/** Queries that did nothing are absent. */
export async function readQueryCounts(pool: Pool, scope: QueriesScope): Promise<Map<number, QueryCounts>> {
  return readOverRange(await Timeline.open(pool, scope), scope.queryIds, unpackCounts);
}

export async function readQueryMeasures(pool: Pool, scope: QueriesScope): Promise<QueryMeasures> {
  const timeline = await Timeline.open(pool, scope);
  const polling = await readPolling(timeline);
  return { ...polling, queries: await measureQueries(timeline, polling.polledMs, scope.queryIds) };
}

export async function readWindows(
  timeline: Timeline,
  windows: readonly Period[],
  kind: "query" | "cluster",
  keys: readonly number[],
): Promise<QueryWindow[]> {
  const pollings = await timeline.readColumns(windows, []);
  const records = await timeline.readRecords(windows, kind, keys);
  const scratch = new Tally();
  return pollings.map(({ fromMs, toMs, polledMs, grainMs }, place) => ({
    fromMs,
    toMs,
    polledMs,
    grainMs,
    queries: unpackAll(records[place]?.lists ?? [], unpackQuery, scratch),
  }));
}

/** Several queries' sums, step by step. */
export async function readQueryWindows(
  pool: Pool,
  scope: Scope & { queryIds: readonly number[]; stepMs: number },
): Promise<QueryWindow[]> {
  const timeline = await Timeline.open(pool, scope);
  const { windows } = chartWindows(timeline.state, scope, timeline.state.pollMs, scope);
  return readWindows(timeline, windows, "query", scope.queryIds);
}

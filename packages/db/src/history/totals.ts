import { costUsOf, idleFor, type Measured, percentilesOf } from "@cachedeck/core/history/figures";
import { CLUSTER_KEY, NO_TOTALS, type QueryTotals, unpackQuery } from "@cachedeck/core/history/layout";
import type { Period } from "@cachedeck/core/history/period";
import { Tally } from "@cachedeck/core/history/tally";
import type { Pool } from "pg";
import { measureQueries, readEarlierCosts, readPolling, unpackAll } from "./counts.ts";
import { type ColumnWindow, type Scope, Timeline } from "./timeline.ts";

export interface RangeTotals extends Period {
  measured: Measured;
}

/** Of one query, or of the whole cluster. */
export async function readSums(timeline: Timeline, queryId?: number): Promise<QueryTotals> {
  const [kind, key] = queryId === undefined ? (["cluster", CLUSTER_KEY] as const) : (["query", queryId] as const);
  const [window] = await timeline.readRecords([timeline.range], kind, [key]);
  return unpackAll(window?.lists ?? [], unpackQuery).get(key) ?? NO_TOTALS;
}

export function cpuShareOf({ counts }: Measured, cpuCores: number | null, clusterCpuUs: number): number | null {
  return cpuCores === null || clusterCpuUs === 0 ? null : Math.min(1, counts.cpuUs / clusterCpuUs);
}

/** The CPU per execution of each query that had hits in the timeline's range, where it is known. */
async function readHitCosts(timeline: Timeline): Promise<Map<number, number>> {
  const [window] = await timeline.readColumns([timeline.range], ["hits", "refreshes", "cpuUs", "cpuExecutions"]);
  const cpuUs = Tally.of(window?.columns.get("cpuUs") ?? []);
  const cpuExecutions = Tally.of(window?.columns.get("cpuExecutions") ?? []);
  const costsUs = new Map<number, number>();
  const lacking: number[] = [];
  Tally.of([...(window?.columns.get("hits") ?? []), ...(window?.columns.get("refreshes") ?? [])]).forEach((_, id) => {
    const costUs = costUsOf({ cpuUs: cpuUs.get(id), cpuExecutions: cpuExecutions.get(id) });
    if (costUs === null) lacking.push(id);
    else costsUs.set(id, costUs);
  });
  return new Map([...costsUs, ...(await readEarlierCosts(timeline, lacking))]);
}

/**
 * The CPU saved in each window. A cluster's own sums cannot give it: its hits are not of its average query.
 * `null` where no query with hits has a known cost.
 */
export async function readSavings(timeline: Timeline, windows: readonly Period[]): Promise<(number | null)[]> {
  const costsUs = await readHitCosts(timeline);
  const scratch = new Tally();
  const priced = (window: ColumnWindow, column: "hits" | "refreshes"): number => {
    let cpuUs = 0;
    scratch.clear();
    scratch.addAll(window.columns.get(column) ?? []);
    for (const [queryId, costUs] of costsUs) cpuUs += scratch.get(queryId) * costUs;
    return cpuUs;
  };
  if (costsUs.size === 0) return windows.map(() => null);
  const read = await timeline.readColumns(windows, ["hits", "refreshes"], [...costsUs.keys()]);
  return read.map((window) => priced(window, "hits") - priced(window, "refreshes"));
}

export async function measureCluster(timeline: Timeline): Promise<Measured> {
  const [{ polledMs }, [savedUs = null], { counts, distribution }] = await Promise.all([
    readPolling(timeline),
    readSavings(timeline, [timeline.range]),
    readSums(timeline),
  ]);
  return { counts, p95: percentilesOf(counts, distribution), polledMs, savedUs };
}

export async function readClusterTotals(pool: Pool, scope: Scope): Promise<RangeTotals> {
  const timeline = await Timeline.open(pool, scope);
  return { ...timeline.range, measured: await measureCluster(timeline) };
}

export async function readQueryTotals(
  pool: Pool,
  scope: Scope & { queryId: number },
): Promise<RangeTotals & { clusterCpuUs: number }> {
  const timeline = await Timeline.open(pool, scope);
  const { polledMs } = await readPolling(timeline);
  const queries = await measureQueries(timeline, polledMs, [scope.queryId]);
  return {
    ...timeline.range,
    measured: queries.get(scope.queryId) ?? idleFor(polledMs),
    clusterCpuUs: (await readSums(timeline)).counts.cpuUs,
  };
}

import { lacksCost } from "@cachedeck/core/history/figures";
import { CLUSTER_KEY, NO_TOTALS } from "@cachedeck/core/history/layout";
import type { Period } from "@cachedeck/core/history/period";
import { type Point, pointsOf, type WindowTotals } from "@cachedeck/core/history/points";
import { chartWindows, type Steps, type StepWish } from "@cachedeck/core/history/windows";
import type { Pool } from "pg";
import { readEarlierCosts, readWindows } from "./counts.ts";
import { type Scope, Timeline } from "./timeline.ts";
import { readSavings } from "./totals.ts";

export interface SeriesScope extends Scope, StepWish {}

export interface FigureSeries extends Period {
  stepMs: number;
  points: Point[];
}

export async function openChart(pool: Pool, scope: SeriesScope): Promise<Steps & { timeline: Timeline }> {
  const timeline = await Timeline.open(pool, scope);
  return { timeline, ...chartWindows(timeline.state, scope, timeline.state.pollMs, scope) };
}

async function readOne(
  timeline: Timeline,
  windows: readonly Period[],
  kind: "query" | "cluster",
  key: number,
): Promise<WindowTotals[]> {
  const read = await readWindows(timeline, windows, kind, [key]);
  return read.map(({ queries, ...polling }) => ({ ...polling, ...(queries.get(key) ?? NO_TOTALS) }));
}

export async function readQuerySeries(pool: Pool, scope: SeriesScope & { queryId: number }): Promise<FigureSeries> {
  const { timeline, stepMs, windows } = await openChart(pool, scope);
  const totals = await readOne(timeline, windows, "query", scope.queryId);
  const first = totals.find(({ counts }) => counts.hits > 0 || counts.cpuExecutions > 0);
  const costsUs = await readEarlierCosts(timeline, first && lacksCost(first.counts) ? [scope.queryId] : []);
  return { ...timeline.range, stepMs, points: pointsOf(totals, stepMs, costsUs.get(scope.queryId) ?? null) };
}

export async function readClusterSeries(pool: Pool, scope: SeriesScope): Promise<FigureSeries> {
  const { timeline, stepMs, windows } = await openChart(pool, scope);
  const totals = await readOne(timeline, windows, "cluster", CLUSTER_KEY);
  const savedUs = await readSavings(timeline, windows);
  const priced = totals.map((window, place) => ({ ...window, savedUs: savedUs[place] ?? null }));
  return { ...timeline.range, stepMs, points: pointsOf(priced, stepMs, null) };
}

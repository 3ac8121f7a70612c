import { figuresOf } from "@cachedeck/core/history/figures";
import { quotient } from "@cachedeck/core/runs/figures";
import { sumOf } from "@cachedeck/core/runs/parse/numbers";
import type { ClusterReading } from "@cachedeck/core/runs/run";
import type { Pool } from "pg";
import { readNodeTotals } from "../history/nodes.ts";
import { readClusterSeries } from "../history/series.ts";
import type { Scope } from "../history/timeline.ts";
import { readClusterTotals } from "../history/totals.ts";
import { toNullableJson } from "../json.ts";
import type { Store } from "../store.ts";

/** Histograms are read every 15 s or so, and the last one that a run has a share in comes after its end. */
const SETTLING_MS = 30_000;

/** Our own figures for a period, or `null` where none of it was polled. */
export async function observePeriod(pool: Pool, scope: Scope): Promise<ClusterReading | null> {
  const { fromMs, toMs, measured } = await readClusterTotals(pool, scope);
  if (measured.polledMs === 0) return null;
  const { calls, callsPerSecond, hitRatio, meanMs, p95Ms, cpuMsPerCall, notes } = figuresOf(measured);
  const { nodes } = await readNodeTotals(pool, scope);
  const { points } = await readClusterSeries(pool, scope);
  const pagesRead = sumOf([...nodes.values()].flatMap(({ counters }) => counters.pagesRead ?? []));
  return {
    from: new Date(fromMs).toISOString(),
    to: new Date(toMs).toISOString(),
    callsPerSecond,
    hitRatio,
    meanMs,
    p95Ms,
    cpuMsPerCall,
    pagesReadPerCall: quotient(pagesRead, calls),
    notes: Object.fromEntries(Object.entries(notes).map(([name, { message }]) => [name, message])),
    intervals: points.map(({ toMs, figures }) => ({
      atS: Math.max(0, toMs - scope.fromMs) / 1000,
      qps: figures.callsPerSecond,
      p95Ms: figures.p95Ms,
    })),
  };
}

/** Takes the figures of a cluster's latest runs again, until the polls that cover them are all in. */
export async function settleRuns({ prisma, pool }: Store, clusterId: number, nowMs: number): Promise<void> {
  const select = { id: true, startedAt: true, endedAt: true };
  for (const { id, startedAt, endedAt } of await prisma.run.findMany({
    where: { clusterId, settled: false },
    select,
  })) {
    if (!startedAt || !endedAt) continue;
    const observed = await observePeriod(pool, { clusterId, fromMs: startedAt.getTime(), toMs: endedAt.getTime() });
    const settled = nowMs > endedAt.getTime() + SETTLING_MS;
    await prisma.run.updateMany({
      where: { id },
      data: { settled, ...(observed && { observed: toNullableJson(observed) }) },
    });
  }
}

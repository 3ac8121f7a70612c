import { type Changes, periodsAround, rankChanges } from "@cachedeck/core/history/compare";
import type { Measured } from "@cachedeck/core/history/figures";
import { NO_TOTALS } from "@cachedeck/core/history/layout";
import type { Period } from "@cachedeck/core/history/period";
import { resolutionAt } from "@cachedeck/core/history/plan";
import { ceilTo } from "@cachedeck/core/history/tiers";
import { HOUR_MS } from "@cachedeck/core/time/units";
import type { Pool } from "pg";
import { measureQueries, readPolling } from "./counts.ts";
import { type Scope, Timeline } from "./timeline.ts";
import { measureCluster, type RangeTotals, readQueryTotals } from "./totals.ts";

export interface ComparisonScope {
  clusterId: number;
  /** The whole cluster, when left out. */
  queryId?: number | undefined;
  before: Period;
  after: Period;
}

interface Side extends RangeTotals {
  queries: Map<number, Measured>;
}

async function readSide(pool: Pool, scope: Scope, queryId: number | undefined): Promise<Side> {
  if (queryId !== undefined) return { ...(await readQueryTotals(pool, { ...scope, queryId })), queries: new Map() };
  const timeline = await Timeline.open(pool, scope);
  const { polledMs } = await readPolling(timeline);
  const [queries, measured] = await Promise.all([measureQueries(timeline, polledMs), measureCluster(timeline)]);
  return { ...timeline.range, measured, queries };
}

export async function readComparison(
  pool: Pool,
  { clusterId, queryId, ...periods }: ComparisonScope,
): Promise<{ before: RangeTotals; after: RangeTotals } & Changes> {
  const [before, after] = await Promise.all([
    readSide(pool, { clusterId, ...periods.before }, queryId),
    readSide(pool, { clusterId, ...periods.after }, queryId),
  ]);
  const measuredIn = ({ queries, measured }: Side, id: number): Measured =>
    queries.get(id) ?? { ...NO_TOTALS, polledMs: measured.polledMs };
  const changes = [...new Set([...before.queries.keys(), ...after.queries.keys()])].map((id) => ({
    queryId: id,
    before: measuredIn(before, id),
    after: measuredIn(after, id),
  }));
  return { before, after, ...rankChanges(changes) };
}

/** The periods before and after a change, in whole polls and in the buckets that are still kept of that time. */
export async function findPeriodsAround(
  pool: Pool,
  clusterId: number,
  atMs: number,
  quiet: Period,
): Promise<{ before: Period; after: Period }> {
  const { state } = await Timeline.open(pool, { clusterId, fromMs: atMs, toMs: atMs });
  const resolutionMs = resolutionAt(state, Math.max(quiet.fromMs, atMs - HOUR_MS));
  return periodsAround(atMs, quiet, ceilTo(Math.max(1, state.pollMs), resolutionMs));
}

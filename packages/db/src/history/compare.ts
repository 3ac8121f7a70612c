import { type Changes, periodsAround, rankChanges } from "@cachedeck/core/history/compare";
import type { Distribution } from "@cachedeck/core/history/distribution";
import { idleFor, type Measured } from "@cachedeck/core/history/figures";
import type { Period } from "@cachedeck/core/history/period";
import { resolutionAt } from "@cachedeck/core/history/plan";
import { ceilTo } from "@cachedeck/core/history/tiers";
import { HOUR_MS } from "@cachedeck/core/time/units";
import type { Pool } from "pg";
import { measureQueries, readPolling } from "./counts.ts";
import { Timeline } from "./timeline.ts";
import { measureCluster, type RangeTotals, readSums } from "./totals.ts";

export interface ComparisonScope {
  clusterId: number;
  /** The whole cluster, when left out. */
  queryId?: number | undefined;
  before: Period;
  after: Period;
}

export interface ComparedTotals extends RangeTotals {
  distribution: Distribution;
}

interface Side extends ComparedTotals {
  /** Empty where one query is compared. */
  queries: Map<number, Measured>;
}

async function readSide(timeline: Timeline, queryId: number | undefined): Promise<Side> {
  const { polledMs } = await readPolling(timeline);
  const [queries, cluster, { distribution }] = await Promise.all([
    measureQueries(timeline, polledMs, queryId === undefined ? undefined : [queryId]),
    queryId === undefined ? measureCluster(timeline) : null,
    readSums(timeline, queryId),
  ]);
  if (cluster) return { ...timeline.range, measured: cluster, distribution, queries };
  const [measured = idleFor(polledMs)] = queries.values();
  return { ...timeline.range, measured, distribution, queries: new Map() };
}

/** The earlier period. Two that were asked for apart would share a bucket once widened, and it goes to the later one. */
function keptApart({ before, after }: Pick<ComparisonScope, "before" | "after">, widened: Period): Period {
  const meets = before.toMs <= after.fromMs && before.toMs > widened.fromMs && before.fromMs < widened.fromMs;
  return meets ? { fromMs: before.fromMs, toMs: widened.fromMs } : before;
}

export async function readComparison(
  pool: Pool,
  { clusterId, queryId, ...periods }: ComparisonScope,
): Promise<{ before: ComparedTotals; after: ComparedTotals } & Changes> {
  const later = await Timeline.open(pool, { clusterId, ...periods.after });
  const [before, after] = await Promise.all([
    later.at(keptApart(periods, later.range)).then((earlier) => readSide(earlier, queryId)),
    readSide(later, queryId),
  ]);
  const measuredIn = ({ queries, measured }: Side, id: number): Measured =>
    queries.get(id) ?? idleFor(measured.polledMs);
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

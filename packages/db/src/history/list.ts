import type { Column } from "@cachedeck/core/history/columns";
import { type Figures, figureOf, figuresOf, idleFor, lacksCost, type Measured } from "@cachedeck/core/history/figures";
import { NO_COUNTS } from "@cachedeck/core/history/layout";
import type { Period } from "@cachedeck/core/history/period";
import { type QuerySort, RANKINGS, sortRanked } from "@cachedeck/core/history/ranking";
import type { QueryCounts } from "@cachedeck/core/history/sample";
import { Tally } from "@cachedeck/core/history/tally";
import { sparklineWindows } from "@cachedeck/core/history/windows";
import type { Pool } from "pg";
import { measureQueries, readEarlierCosts, readPolling } from "./counts.ts";
import { type Scope, Timeline } from "./timeline.ts";
import { cpuShareOf, readSums } from "./totals.ts";

export interface QueryFilter {
  search?: string | undefined;
  schema?: string | undefined;
  account?: string | undefined;
  verdict?: string | undefined;
  cached?: boolean | undefined;
  ids?: readonly number[] | undefined;
  /** Whether it did anything in the range. */
  active?: boolean | undefined;
}

export interface RankingScope extends Scope, QueryFilter {
  sort: QuerySort;
  order: "asc" | "desc";
}

export interface QueryRanking extends Period {
  timeline: Timeline;
  polledMs: number;
  /** Every query that passes the filter, in order. */
  queryIds: number[];
  /** Present where ranking had to read everything anyway. */
  measures: Map<number, Measured> | null;
}

export interface Sparklines {
  stepMs: number;
  /** Calls per second. */
  lines: Map<number, (number | null)[]>;
}

async function findQueryIds(pool: Pool, clusterId: number, filter: QueryFilter): Promise<number[]> {
  const { search, schema, account, verdict, cached, ids } = filter;
  const { rows } = await pool.query<{ ids: number[] }>({
    name: "history-find-queries",
    text: `
      SELECT to_json(ARRAY(
        SELECT id FROM "Query" q WHERE "clusterId" = $1
          AND ($2::text IS NULL OR strpos(lower(text), lower($2)) > 0)
          AND ($3::text IS NULL OR schema = $3)
          AND ($4::text IS NULL OR $4 = ANY(accounts))
          AND ($5::text IS NULL OR verdict = $5)
          AND ($6::boolean IS NULL OR $6 = id IN (SELECT "queryId" FROM "Cache" WHERE wanted <> 'removed'))
          AND ($7::integer[] IS NULL OR id = ANY($7))
      )) AS ids`,
    values: [clusterId, search, schema, account, verdict, cached, ids],
  });
  return rows[0]?.ids ?? [];
}

/** Measures that hold only the sums in `extra` and the calls: enough for one ranking, and far less to read. */
async function measureByColumns(
  timeline: Timeline,
  extra: readonly Column[],
): Promise<{ polledMs: number; measure(queryId: number): Measured }> {
  const [window] = await timeline.readColumns([timeline.range], ["calls", "unproxied", ...extra]);
  const polledMs = window?.polledMs ?? 0;
  const sums = new Map([...(window?.columns ?? [])].map(([column, packed]) => [column, Tally.of(packed)]));
  const { p95 } = idleFor(polledMs);
  const measure = (queryId: number): Measured => {
    const counts: QueryCounts = { ...NO_COUNTS };
    for (const [column, sum] of sums) counts[column === "unproxied" ? "executions" : column] = sum.get(queryId);
    return { counts, p95, polledMs, lastCostUs: null };
  };
  return { polledMs, measure };
}

async function measureForRanking(
  timeline: Timeline,
  sort: QuerySort,
  finding: Promise<number[]>,
): Promise<{ polledMs: number; measures: Map<number, Measured> }> {
  const { columns, usesLastCost } = RANKINGS[sort];
  if (columns === null) {
    const { polledMs } = await readPolling(timeline);
    return { polledMs, measures: await measureQueries(timeline, polledMs, await finding) };
  }
  const { polledMs, measure } = await measureByColumns(timeline, columns);
  const measures = new Map((await finding).map((queryId) => [queryId, measure(queryId)]));
  if (usesLastCost) {
    const lacking = [...measures].filter(([, { counts }]) => lacksCost(counts)).map(([queryId]) => queryId);
    const costsUs = await readEarlierCosts(timeline, lacking);
    for (const [queryId, measured] of measures) measured.lastCostUs = costsUs.get(queryId) ?? null;
  }
  return { polledMs, measures };
}

export async function rankQueries(pool: Pool, scope: RankingScope): Promise<QueryRanking> {
  const timeline = await Timeline.open(pool, scope);
  const finding = findQueryIds(pool, scope.clusterId, scope);
  const [found, { polledMs, measures }] = await Promise.all([
    finding,
    measureForRanking(timeline, scope.sort, finding),
  ]);

  const ranking = RANKINGS[scope.sort];
  const idle = idleFor(polledMs);
  const ranked = found
    .map((queryId) => {
      const measured = measures.get(queryId) ?? idle;
      return { queryId, value: ranking.valueOf(measured), calls: figureOf("calls", measured) ?? 0 };
    })
    .filter(({ calls }) => scope.active === undefined || scope.active === calls > 0);
  return {
    ...timeline.range,
    timeline,
    polledMs,
    queryIds: sortRanked(ranked, scope.order).map(({ queryId }) => queryId),
    measures: ranking.columns === null ? measures : null,
  };
}

/** The figures of some of a ranking's queries. */
export async function readRowFigures(
  { timeline, polledMs, measures }: QueryRanking,
  queryIds: readonly number[],
): Promise<Map<number, Figures & { cpuShare: number | null }>> {
  const [queries, cluster] = await Promise.all([
    measures ?? measureQueries(timeline, polledMs, queryIds),
    readSums(timeline),
  ]);
  return new Map(
    queryIds.map((queryId) => {
      const measured = queries.get(queryId) ?? idleFor(polledMs);
      const figures = figuresOf(measured);
      return [queryId, { ...figures, cpuShare: cpuShareOf(measured, figures.cpuCores, cluster.counts.cpuUs) }];
    }),
  );
}

export async function readSparklines({ timeline }: QueryRanking, queryIds: readonly number[]): Promise<Sparklines> {
  const { stepMs, windows } = sparklineWindows(timeline.state, timeline.range);
  const lines = new Map(queryIds.map((queryId): [number, (number | null)[]] => [queryId, []]));
  const calls = new Tally();
  for (const { columns, polledMs } of await timeline.readColumns(windows, ["calls", "unproxied"], queryIds)) {
    calls.clear();
    for (const packed of columns.values()) calls.addAll(packed);
    for (const [queryId, line] of lines) {
      line.push(polledMs > 0 ? Number(((calls.get(queryId) * 1000) / polledMs).toPrecision(3)) : null);
    }
  }
  return { stepMs, lines };
}

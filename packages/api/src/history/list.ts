import type { Period } from "@cachedeck/core/history/period";
import { type QueryRanking, rankQueries, readRowFigures, readSparklines } from "@cachedeck/db/history/list";
import type { Store } from "@cachedeck/db/store";
import { readOpportunities, sortByOpportunity } from "../advisor/opportunities.ts";
import { badInput } from "../errors.ts";
import { clusterNamed } from "../fleet/inputs.ts";
import { describeQueries } from "../queries/describe.ts";
import { checkPeriod, type ListInput, periodOf, type RankingInput } from "./inputs.ts";
import { isoPeriod, type QueryList } from "./outputs.ts";

const CURSOR = /^(\d{1,14})-(\d{1,14})-(\d{1,9})$/;

/** A cursor pins the range, or `now` would move between pages and rows would repeat or go missing. */
function readCursor(cursor: string): { period: Period; offset: number } {
  const [, fromMs, toMs, offset] = CURSOR.exec(cursor) ?? [];
  if (offset === undefined) throw badInput("cursor: That is not a nextCursor from this list.");
  return { period: checkPeriod({ fromMs: Number(fromMs), toMs: Number(toMs) }), offset: Number(offset) };
}

export async function rankAsAsked(
  store: Store,
  { sort, ...input }: RankingInput,
  period: Period,
): Promise<QueryRanking & { clusterId: number }> {
  const { id: clusterId } = await clusterNamed(store.prisma, input.name);
  const scope = { ...input, ...period, clusterId };
  if (sort !== "opportunity") return { ...(await rankQueries(store.pool, { ...scope, sort })), clusterId };
  const [ranking, opportunities] = await Promise.all([
    rankQueries(store.pool, { ...scope, sort: "cpu" }),
    readOpportunities(store, clusterId),
  ]);
  return { ...ranking, clusterId, queryIds: sortByOpportunity(ranking.queryIds, opportunities, input.order) };
}

export async function listQueries(store: Store, input: ListInput): Promise<QueryList> {
  const { period, offset } = input.cursor
    ? readCursor(input.cursor)
    : { period: periodOf(input), offset: input.offset };
  const ranking = await rankAsAsked(store, input, period);
  const end = offset + input.limit;
  const ids = ranking.queryIds.slice(offset, end);
  const [figures, sparklines, infos, opportunities] = await Promise.all([
    readRowFigures(ranking, ids),
    readSparklines(ranking, ids),
    describeQueries(store.prisma, ids),
    readOpportunities(store, ranking.clusterId, ids),
  ]);
  return {
    items: [...figures].flatMap(([id, row]) => {
      const info = infos.get(id);
      const opportunity = opportunities.get(id) ?? null;
      return info ? [{ ...info, ...row, opportunity, sparkline: sparklines.lines.get(id) ?? [] }] : [];
    }),
    total: ranking.queryIds.length,
    ...isoPeriod(ranking),
    sparklineStepMs: sparklines.stepMs,
    nextCursor: end < ranking.queryIds.length ? `${ranking.fromMs}-${ranking.toMs}-${end}` : null,
  };
}

export async function listFacets(store: Store, name: string): Promise<{ schemas: string[]; accounts: string[] }> {
  const cluster = await clusterNamed(store.prisma, name);
  const { rows } = await store.pool.query<{ schemas: string[]; accounts: string[] }>(
    `SELECT
      ARRAY(SELECT DISTINCT schema FROM "Query" WHERE "clusterId" = $1 ORDER BY 1) AS schemas,
      ARRAY(SELECT DISTINCT unnest(accounts) FROM "Query" WHERE "clusterId" = $1 ORDER BY 1) AS accounts`,
    [cluster.id],
  );
  return rows[0] ?? { schemas: [], accounts: [] };
}

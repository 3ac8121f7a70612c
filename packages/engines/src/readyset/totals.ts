import { type Cell, toAmount } from "../wire/session.ts";
import type { Cache, Listed } from "./lists.ts";
import { rowsOrNull, type Server } from "./server.ts";

export const FIELDS = ["hits", "hitTimeUs", "misses", "missTimeUs", "lookupMisses", "refreshes"] as const;

/** One query id's counts since the node started. `misses` is every run sent to MySQL; `lookupMisses` asked the cache. */
export type QueryTotals = Record<(typeof FIELDS)[number], bigint>;

export const NO_TOTALS: Readonly<QueryTotals> = {
  hits: 0n,
  hitTimeUs: 0n,
  misses: 0n,
  missTimeUs: 0n,
  lookupMisses: 0n,
  refreshes: 0n,
};

export interface Reading {
  totals: Map<string, QueryTotals>;
  /** The node times its queries. */
  timed: boolean;
}

/**
 * The node shows the same counters in several places, and which of them work depends on its release and its query
 * log mode. One that does not work reads 0, so the highest reading is the true one.
 */
export async function readTotals(server: Server, proxied: Listed[], caches: Cache[]): Promise<Reading> {
  const totals = new Map<string, QueryTotals>();
  const raise = (id: Cell | undefined, values: Partial<QueryTotals>): void => {
    if (id) totals.set(id, highest(totals.get(id), { ...NO_TOTALS, ...values }));
  };
  const select = async (columns: string, table: string): Promise<Cell[][]> =>
    (server.features.shallow &&
      (await rowsOrNull(server.session, `SELECT query_id, ${columns} FROM readyset.${table}`))) ||
    [];

  for (const { id, count } of proxied) raise(id, { misses: count });
  for (const { id, count } of caches) raise(id, { hits: count });
  const served = await select("total_count, total_us", "cached_query_stats");
  for (const [id, count, timeUs] of served) raise(id, { hits: whole(count), hitTimeUs: whole(timeUs) });
  const upstream = await select("total_count, total_us", "upstream_query_stats");
  for (const [id, count, timeUs] of upstream) raise(id, { misses: whole(count), missTimeUs: whole(timeUs) });
  for (const [id, hits, misses, refreshes] of await select("hits, misses, refreshes", "shallow_caches")) {
    raise(id, { hits: whole(hits), misses: whole(misses), lookupMisses: whole(misses), refreshes: whole(refreshes) });
  }
  return { totals, timed: served.length + upstream.length > 0 };
}

export function highest(a: QueryTotals | undefined, b: QueryTotals): QueryTotals {
  const result = { ...b };
  for (const field of FIELDS) if (a && a[field] > b[field]) result[field] = a[field];
  return result;
}

/** Times are floating point. */
function whole(cell: Cell | undefined): bigint {
  return BigInt(Math.round(toAmount(cell)));
}

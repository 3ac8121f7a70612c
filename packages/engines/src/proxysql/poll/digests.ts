import type { Totals } from "@cachedeck/core/counters/diff";
import type { VariantKey } from "@cachedeck/core/fleet/poll";
import type { Session } from "../../wire/session.ts";

export const ROW_FIELDS = ["calls", "timeUs"] as const;
export type RowTotals = Totals<(typeof ROW_FIELDS)[number]>;

export const TABLE_FIELDS = ["calls", "hits", "timeUs"] as const;

/** Sums over the whole table, whichever rows were fetched. */
export interface TableTotals extends Totals<(typeof TABLE_FIELDS)[number]> {
  rowCount: number;
  /** The earliest `first_seen`, or `null` in an empty table. */
  oldestS: number | null;
}

export interface DigestRead {
  /** By `rowKey`: kept digests first, then by calls. */
  rows: Map<string, RowTotals>;
  /** In a table past the limit: the new transaction, SET and write statements, for their texts alone. */
  conduct: Map<string, RowTotals>;
  /** By digest. */
  texts: Map<string, string>;
  /** More rows moved than the limit allows. */
  cut: boolean;
  table: TableTotals;
}

export interface DigestFilter {
  /** Fetch the rows used since then, or with `null` every row and its text. */
  sinceS: number | null;
  /** Digests to fetch first, used or not. */
  keep: string[];
  /** Digests to fetch with their text, beside the new ones. */
  needText: string[];
  limit: number;
}

export const HIT_HOSTGROUP = "-1";
const SEPARATOR = "\0";

/** Statements that show how an account behaves, and so bear on the safety of its caches even from the tail. */
const OPENS_TRANSACTION = "upper(substr(digest_text,1,3)) IN ('BEG','STA','SET','XA ')";
const WRITES = "upper(substr(digest_text,1,3)) IN ('INS','UPD','DEL','REP','TRU','LOA','CAL')";
export const MAX_CONDUCT_ROWS = 5000;

/** One statement, because each one that names this table makes the proxy rebuild it. Digests are checked by the caller. */
export async function readDigests(session: Session, filter: DigestFilter): Promise<DigestRead> {
  const kept = `digest IN (${list(filter.keep)})`;
  const wanted = `digest IN (${list(filter.needText)})`;
  const text =
    filter.sinceS === null ? "digest_text" : `CASE WHEN first_seen>=${filter.sinceS} OR ${wanted} THEN digest_text END`;
  const moved = filter.sinceS === null ? "1" : `last_seen>=${filter.sinceS} OR ${kept} OR ${wanted}`;
  const answer = await session.queryArrays(
    `SELECT NULL,count(*),min(first_seen),sum(CASE WHEN hostgroup=-1 THEN count_star END),NULL,sum(count_star),sum(sum_time),NULL
     FROM stats_mysql_query_digest UNION ALL SELECT * FROM (
     SELECT digest,schemaname,username,hostgroup,client_address,count_star,sum_time,${text} FROM stats_mysql_query_digest
     WHERE ${moved} ORDER BY ${kept} DESC,count_star DESC LIMIT ${filter.limit + 1}) UNION ALL SELECT * FROM (
     SELECT digest,schemaname,username,NULL,NULL,count_star,NULL,digest_text FROM stats_mysql_query_digest
     WHERE first_seen>=${filter.sinceS ?? 0} AND (SELECT count(*) FROM stats_mysql_query_digest)>${filter.limit}
     AND (${OPENS_TRANSACTION} OR ${WRITES}) ORDER BY ${OPENS_TRANSACTION} DESC,count_star DESC LIMIT ${MAX_CONDUCT_ROWS})`,
  );
  const [, rowCount, oldestS, hits, , calls, timeUs] = answer.shift() ?? [];
  const fetched = answer.filter((row) => row[3] !== null);
  const read: DigestRead = {
    rows: new Map(),
    conduct: new Map(),
    texts: new Map(),
    cut: fetched.splice(filter.limit).length > 0,
    table: {
      rowCount: Number(rowCount),
      oldestS: oldestS ? Number(oldestS) : null,
      calls: BigInt(calls ?? 0),
      hits: BigInt(hits ?? 0),
      timeUs: BigInt(timeUs ?? 0),
    },
  };
  for (const row of [...fetched, ...answer.filter((other) => other[3] === null)]) {
    const totals = { calls: BigInt(row[5] ?? 0), timeUs: BigInt(row[6] ?? 0) };
    (row[3] === null ? read.conduct : read.rows).set(row.slice(0, 5).join(SEPARATOR), totals);
    if (row[0] && typeof row[7] === "string") read.texts.set(row[0], row[7]);
  }
  return read;
}

function list(digests: string[]): string {
  return digests.map((digest) => `'${digest}'`).join();
}

/** A row's key is its digest, schema, account, hostgroup and client address. */
export function parseRowKey(key: string): { variant: VariantKey; variantId: string; hostgroup: string } {
  const [digest = "", schema = "", account = "", hostgroup = ""] = key.split(SEPARATOR);
  return { variant: { digest, schema, account }, variantId: [digest, schema, account].join(SEPARATOR), hostgroup };
}

export function digestOf(key: string): string {
  return key.slice(0, key.indexOf(SEPARATOR));
}

import type { Totals } from "@cachedeck/core/counters/diff";
import type { VariantKey } from "@cachedeck/core/fleet/poll";
import type { Cell, Session } from "../../wire/session.ts";
import { type Globals, overlapStartSql, parseGlobals, selectGlobals } from "./globals.ts";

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
  /** By the key that `parseRowKey` reads. */
  rows: Map<string, RowTotals>;
  /** In a table past the limit: the new transaction, SET and write statements, for their texts alone. */
  conduct: Map<string, RowTotals>;
  /** By digest. */
  texts: Map<string, string>;
  /** More rows moved than the limit allows. */
  cut: boolean;
  table: TableTotals;
  globals: Globals;
}

export interface DigestFilter {
  /** Fetch the rows used since this reading, or with `null` every row and its text. */
  since: Globals | null;
  /** Digests to fetch first, used or not. */
  keep: string[];
  /** Digests to fetch with their text, beside the new ones. */
  needText: string[];
  limit: number;
}

export const HIT_HOSTGROUP = "-1";
const TABLE = "stats_mysql_query_digest";
const SEPARATOR = "\0";

/** Statements that show how an account behaves, and so bear on the safety of its caches even from the tail. */
const OPENS_TRANSACTION = "upper(substr(digest_text,1,3)) IN ('BEG','STA','SET','XA ')";
const WRITES = "upper(substr(digest_text,1,3)) IN ('INS','UPD','DEL','REP','TRU','LOA','CAL')";
export const MAX_CONDUCT_ROWS = 5000;

/**
 * One statement: for each that names a statistics table, the proxy rebuilds it and then vacuums them all.
 * Rows with no digest hold a name and a value. Those with no hostgroup are `conduct` rows.
 */
function selectDigests({ since, keep, needText, limit }: DigestFilter): string {
  const kept = `digest IN (${list(keep)})`;
  const wanted = `digest IN (${list(needText)})`;
  const isNew = since ? `first_seen>=${overlapStartSql(since)}` : "1";
  const moved = since ? `last_seen>=${overlapStartSql(since)} OR ${kept} OR ${wanted}` : "1";
  // Only a table past the limit is sorted. A LIMIT of 0 skips its branch.
  const overflows = `(SELECT count(*) FROM ${TABLE})>${limit}`;
  const text = `CASE WHEN ${isNew} OR ${wanted} THEN digest_text END`;
  const rows = `SELECT digest,schemaname,username,hostgroup,client_address,count_star,sum_time,${text} FROM ${TABLE} WHERE (${moved})`;
  return [
    `SELECT NULL,'table',count(*),min(first_seen),sum(count_star*(hostgroup=-1)),sum(count_star),sum(sum_time),NULL FROM ${TABLE}`,
    selectGlobals(5),
    `SELECT * FROM (${rows} LIMIT (NOT ${overflows})*${limit})`,
    `SELECT * FROM (${rows} ORDER BY ${kept} DESC,count_star DESC LIMIT (${overflows})*${limit + 1})`,
    `SELECT * FROM (SELECT digest,schemaname,username,NULL,NULL,count_star,NULL,digest_text FROM ${TABLE}
     WHERE ${isNew} AND (${OPENS_TRANSACTION} OR ${WRITES})
     ORDER BY ${OPENS_TRANSACTION} DESC,count_star DESC LIMIT (${overflows})*${MAX_CONDUCT_ROWS})`,
  ].join(" UNION ALL ");
}

/** The caller checks the filter's digests. */
export async function readDigests(session: Session, filter: DigestFilter): Promise<DigestRead> {
  const startedAtMs = performance.now();
  const answer = await session.queryArrays(selectDigests(filter));
  const elapsedMs = performance.now() - startedAtMs;
  const {
    named = [],
    fetched = [],
    conduct = [],
  } = Object.groupBy(answer, ([digest, , , hostgroup]) => {
    if (digest === null) return "named";
    return hostgroup === null ? "conduct" : "fetched";
  });
  const [, , rowCount, oldestS, hits, calls, timeUs] = named.find(([, name]) => name === "table") ?? [];
  const cut = fetched.splice(filter.limit).length > 0;
  const texts = new Map<string, string>();
  for (const row of [...fetched, ...conduct]) if (row[0] && typeof row[7] === "string") texts.set(row[0], row[7]);
  return {
    rows: toRows(fetched),
    conduct: toRows(conduct),
    texts,
    cut,
    table: {
      rowCount: Number(rowCount),
      oldestS: oldestS ? Number(oldestS) : null,
      calls: BigInt(calls ?? 0),
      hits: BigInt(hits ?? 0),
      timeUs: BigInt(timeUs ?? 0),
    },
    globals: parseGlobals(Object.fromEntries(named.map(([, name, value]) => [name, value])), elapsedMs),
  };
}

function toRows(rows: Cell[][]): Map<string, RowTotals> {
  return new Map(
    rows.map((row) => [row.slice(0, 5).join(SEPARATOR), { calls: BigInt(row[5] ?? 0), timeUs: BigInt(row[6] ?? 0) }]),
  );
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

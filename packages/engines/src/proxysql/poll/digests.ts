import type { Totals } from "@cachedeck/core/counters/diff";
import { type CounterTable, tableFrom } from "@cachedeck/core/counters/table";
import type { VariantKey } from "@cachedeck/core/fleet/poll";
import type { Cell, Session } from "../../wire/session.ts";
import { type Globals, overlapStartSql, parseGlobals, selectGlobals } from "./globals.ts";

export const ROW_FIELDS = ["calls", "timeUs"] as const;
export type RowTable = CounterTable<(typeof ROW_FIELDS)[number]>;

export const TABLE_FIELDS = ["calls", "hits", "timeUs"] as const;

/** Sums over the whole table, whichever rows were fetched. */
export interface TableTotals extends Totals<(typeof TABLE_FIELDS)[number]> {
  rowCount: number;
  /** The earliest `first_seen`, or `null` in an empty table. */
  oldestS: number | null;
}

export interface DigestRead {
  /** By the key that `parseRowKey` reads. */
  rows: RowTable;
  /** In a table past the limit: the new transaction, SET and write statements, for their texts alone. */
  conduct: RowTable;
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
const ROUTE = "hostgroup,client_address";
const TABLE = "stats_mysql_query_digest";

/** Statements that show how an account behaves, and so bear on the safety of its caches even from the tail. */
const OPENS_TRANSACTION = "upper(substr(digest_text,1,3)) IN ('BEG','STA','SET','XA ')";
const WRITES = "upper(substr(digest_text,1,3)) IN ('INS','UPD','DEL','REP','TRU','LOA','CAL')";
export const MAX_CONDUCT_ROWS = 5000;

/**
 * One statement: for each that names a statistics table, the proxy rebuilds it and then vacuums them all.
 * Each row is a key, two numbers and a text. Every cell costs the proxy, so the key is only one, and the rows that
 * need no text are lines of a single cell. A key that is no list names a value. Rows with no time are `conduct` rows.
 */
function selectDigests({ since, keep, needText, limit }: DigestFilter): string {
  const kept = `digest IN (${list(keep)})`;
  const wanted = `digest IN (${list(needText)})`;
  const isNew = since ? `first_seen>=${overlapStartSql(since)}` : "1";
  const moved = since ? `last_seen>=${overlapStartSql(since)} OR ${kept} OR ${wanted}` : "1";
  // Only a table past the limit is sorted. A LIMIT of 0 skips its branch.
  const overflows = `(SELECT count(*) FROM ${TABLE})>${limit}`;
  const needsText = `(${isNew} OR ${wanted})`;
  const rows = `SELECT ${keySql(ROUTE)},count_star,sum_time,CASE WHEN ${needsText} THEN digest_text END FROM ${TABLE}`;
  return [
    `SELECT 'table',sum(count_star),sum(sum_time),json_array(count(*),min(first_seen),''||sum(count_star*(hostgroup=-1))) FROM ${TABLE}`,
    selectGlobals(2),
    `SELECT * FROM (SELECT 'lines',group_concat(${keySql(`${ROUTE},count_star,sum_time`)},char(10)),NULL,NULL FROM ${TABLE}
     WHERE (${moved}) AND NOT ${needsText} LIMIT NOT ${overflows})`,
    `SELECT * FROM (${rows} WHERE ${needsText} LIMIT (NOT ${overflows})*${limit})`,
    `SELECT * FROM (${rows} WHERE ${moved} ORDER BY ${kept} DESC,count_star DESC LIMIT (${overflows})*${limit + 1})`,
    `SELECT * FROM (SELECT ${keySql("NULL,NULL")},count_star,NULL,digest_text FROM ${TABLE}
     WHERE ${isNew} AND (${OPENS_TRANSACTION} OR ${WRITES})
     ORDER BY ${OPENS_TRANSACTION} DESC,count_star DESC LIMIT (${overflows})*${MAX_CONDUCT_ROWS})`,
  ].join(" UNION ALL ");
}

function keySql(rest: string): string {
  return `json_array(digest,schemaname,username,${rest})`;
}

/** A line is a key with the two numbers added to its list. JSON.parse would round them. */
function parseLine(line: string): Cell[] {
  const second = line.lastIndexOf(",");
  const first = line.lastIndexOf(",", second - 1);
  return [`${line.slice(0, first)}]`, line.slice(first + 1, second), line.slice(second + 1, -1)];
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
  } = Object.groupBy(answer, ([key, , timeUs]) => {
    if (!key?.startsWith("[")) return "named";
    return timeUs === null ? "conduct" : "fetched";
  });
  const [, calls, timeUs, rest] = named.find(([name]) => name === "table") ?? [];
  const [rowCount, oldestS, hits] = JSON.parse(rest ?? "") as [number, number | null, Cell];
  const [, lines] = named.find(([name]) => name === "lines") ?? [];
  const cut = fetched.splice(filter.limit).length > 0;
  const texts = new Map<string, string>();
  for (const [key, , , text] of [...fetched, ...conduct])
    if (key && typeof text === "string") texts.set(digestOf(key), text);
  return {
    rows: toRows([...(lines?.split("\n").map(parseLine) ?? []), ...fetched]),
    conduct: toRows(conduct),
    texts,
    cut,
    table: {
      rowCount,
      oldestS,
      calls: BigInt(calls ?? 0),
      hits: BigInt(hits ?? 0),
      timeUs: BigInt(timeUs ?? 0),
    },
    globals: parseGlobals(Object.fromEntries(named), elapsedMs),
  };
}

function toRows(rows: Cell[][]): RowTable {
  return tableFrom(
    ROW_FIELDS,
    rows,
    (row) => row[0] ?? "",
    (row) => [BigInt(row[1] ?? 0), BigInt(row[2] ?? 0)],
  );
}

function list(digests: string[]): string {
  return digests.map((digest) => `'${digest}'`).join();
}

/** A row's key is a JSON list of its digest, schema, account, hostgroup and client address. */
export function parseRowKey(key: string): { variant: VariantKey; variantId: string; hostgroup: string } {
  const [digest, schema, account, hostgroup] = JSON.parse(key) as [string, string, string, number | null];
  return {
    variant: { digest, schema, account },
    variantId: `${digest}\0${schema}\0${account}`,
    hostgroup: String(hostgroup),
  };
}

/** The same for the rows that differ only in their client's address, which has no comma. */
export function withoutClient(key: string): string {
  return key.slice(0, key.lastIndexOf(","));
}

export function digestOf(key: string): string {
  return key.slice(2, key.indexOf('"', 2));
}

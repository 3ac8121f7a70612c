import { OTHER_DIGEST } from "@cachedeck/core/fleet/poll";
import type { Histogram } from "@cachedeck/core/history/sample";
import { type Session, toAmount } from "../wire/session.ts";
import { keyOf, variantOf } from "./digests.ts";

type Histograms = Map<string, Histogram>;

const BUCKETS = 450;
const MAX_LIST_BYTES = 15_000_000;
const TABLE = "events_statements_histogram_by_digest";
const COLUMNS = "SCHEMA_NAME, DIGEST, BUCKET_NUMBER, COUNT_BUCKET";

/** The histogram of every digest that the server had when this was called. */
export async function scanHistograms(session: Session): Promise<Histograms> {
  return (
    (await scanInOrder(session)) ?? (await read(session, `SELECT ${COLUMNS} FROM ${TABLE} WHERE COUNT_BUCKET > 0`))
  );
}

/**
 * Naming the digest in each of its 450 rows is more than half of what a scan costs the server. Both tables walk one
 * array, from which nothing leaves but by a truncate, so the names can be read once, afterwards. Digests that came
 * since the scan began are left out. `null` if one took a place among the others, or the server cut the list short.
 */
async function scanInOrder(session: Session): Promise<Histograms | null> {
  const [[list, listed, startedAtS] = []] = await session.queryArrays(`
    SELECT /*+ SET_VAR(group_concat_max_len = ${MAX_LIST_BYTES}) */ GROUP_CONCAT(BUCKET_NUMBER, ',', COUNT_BUCKET),
      COUNT(*), UNIX_TIMESTAMP(NOW(6))
    FROM ${TABLE} WHERE COUNT_BUCKET > 0 OR BUCKET_NUMBER = 0`);
  const pairs = list?.split(",").map(Number) ?? [];
  if ((list?.length ?? 0) >= MAX_LIST_BYTES || pairs.length !== 2 * Number(listed)) return null;
  const inOrder: Histogram[] = [];
  for (let at = 0; at < pairs.length; at += 2) {
    const [bucket = 0, count = 0] = [pairs[at], pairs[at + 1]];
    if (bucket === 0) inOrder.push(new Map());
    if (count > 0) inOrder.at(-1)?.set(bucket, count);
  }

  // A time still to come is that of an old row, from before the clock was set back.
  const digests = await session.queryArrays(`
    SELECT SCHEMA_NAME, DIGEST, FIRST_SEEN BETWEEN FROM_UNIXTIME(${toAmount(startedAtS)}) AND NOW(6) + INTERVAL 1 SECOND
    FROM events_statements_summary_by_digest`);
  const older = digests.slice(0, digests.findLastIndex(([, , isNew]) => isNew === "0") + 1);
  if (older.some(([, , isNew]) => isNew !== "0")) return null;
  if (older.length > inOrder.length || inOrder.length > digests.length) return null;
  return new Map(older.map(([schema, digest], place) => [keyOf(schema, digest), inOrder[place] as Histogram]));
}

export function lookUpHistograms(session: Session, keys: readonly string[]): Promise<Histograms> {
  return read(session, keys.map(lookup).join(" UNION ALL "));
}

/** The LIMIT ends the linear search at the match. */
function lookup(key: string): string {
  const { schema, digest } = variantOf(key);
  return `SELECT ${COLUMNS} FROM (SELECT ${COLUMNS} FROM ${TABLE}
    WHERE SCHEMA_NAME <=> ${literal(schema)} AND DIGEST <=> ${literal(digest === OTHER_DIGEST ? null : digest)}
    LIMIT ${BUCKETS}) AS buckets WHERE COUNT_BUCKET > 0`;
}

/** Hexadecimal reads the same in every SQL mode. */
function literal(text: string | null): string {
  return text === null ? "NULL" : `_utf8mb4 X'${Buffer.from(text).toString("hex")}'`;
}

async function read(session: Session, sql: string): Promise<Histograms> {
  const histograms = new Map<string, Histogram>();
  for (const [schema, digest, bucket, count] of await session.queryArrays(sql)) {
    const key = keyOf(schema, digest);
    const histogram = histograms.get(key) ?? new Map<number, number>();
    if (histogram.set(Number(bucket), Number(count)).size === 1) histograms.set(key, histogram);
  }
  return histograms;
}

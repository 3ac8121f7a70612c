import { OTHER_DIGEST } from "@cachedeck/core/fleet/poll";
import type { Histogram } from "@cachedeck/core/history/sample";
import type { Session } from "../wire/session.ts";
import { keyOf, variantOf } from "./digests.ts";

type Histograms = Map<string, Histogram>;

const BUCKETS = 450;
const MAX_LIST_BYTES = 15_000_000;
const TABLE = "events_statements_histogram_by_digest";
const COLUMNS = "SCHEMA_NAME, DIGEST, BUCKET_NUMBER, COUNT_BUCKET";

/** Every digest's histogram. */
export async function scanHistograms(session: Session): Promise<Histograms> {
  return (
    (await scanInOrder(session)) ?? (await read(session, `SELECT ${COLUMNS} FROM ${TABLE} WHERE COUNT_BUCKET > 0`))
  );
}

/**
 * Naming the digest in each of its 450 rows is more than half of what a scan costs the server. Both tables walk one
 * array, from which nothing leaves but by a truncate, so the names can be read once, afterwards. `null` if the array
 * changed in between, or the server cut the list short.
 */
async function scanInOrder(session: Session): Promise<Histograms | null> {
  const [[list, listed] = []] = await session.queryArrays(`
    SELECT /*+ SET_VAR(group_concat_max_len = ${MAX_LIST_BYTES}) */ GROUP_CONCAT(BUCKET_NUMBER, ',', COUNT_BUCKET), COUNT(*)
    FROM ${TABLE} WHERE COUNT_BUCKET > 0 OR BUCKET_NUMBER = 0`);
  if (!list || list.length >= MAX_LIST_BYTES) return null;
  const pairs = list.split(",").map(Number);
  if (pairs.length !== 2 * Number(listed)) return null;
  const digests = await session.queryArrays(
    "SELECT SCHEMA_NAME, DIGEST, COUNT_STAR FROM events_statements_summary_by_digest",
  );
  const inOrder: Histogram[] = [];
  for (let at = 0; at < pairs.length; at += 2) {
    const [bucket = 0, count = 0] = [pairs[at], pairs[at + 1]];
    if (bucket === 0) inOrder.push(new Map());
    if (count > 0) inOrder.at(-1)?.set(bucket, count);
  }
  if (inOrder.length !== digests.length) return null;

  const histograms: Histograms = new Map();
  for (const [place, [schema, digest, executions]] of digests.entries()) {
    const histogram = inOrder[place] as Histogram;
    // The server counts executions without a lock, and so can lose a few that the histogram has.
    if (histogram.values().reduce((sum, count) => sum + count, 0) > 2 * Number(executions) + 1) return null;
    histograms.set(keyOf(schema, digest), histogram);
  }
  return histograms;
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

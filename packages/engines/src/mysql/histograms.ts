import { OTHER_DIGEST } from "@cachedeck/core/fleet/poll";
import type { Histogram } from "@cachedeck/core/history/sample";
import type { Session } from "../wire/session.ts";
import { keyOf, variantOf } from "./digests.ts";

/** A bucket's number, then its count, and so on. It is quicker to store than a map. */
type Pairs = readonly number[];

export interface HistogramBaseline {
  /** On the server's clock. */
  readAtS: number;
  totals: ReadonlyMap<string, Pairs>;
  /** The digests that have run since. */
  moved: ReadonlySet<string>;
}

const BUCKETS = 450;
const MIN_INTERVAL_S = 15;
/** Polls do not come exactly on time, and the third of three 5 s polls should still qualify. */
const JITTER_S = 0.5;
/** The share of a backend core that histograms may cost. */
const BUDGET = 0.0017;
/** Server CPU on a busy MySQL 8.4. A lookup searches the table linearly, so it too grows with the table. */
const SCAN_MS_PER_DIGEST = 0.1;
const LOOKUP_MS = 0.5;
const LOOKUP_MS_PER_DIGEST = 0.0003;

const COLUMNS = "SCHEMA_NAME, DIGEST, BUCKET_NUMBER, COUNT_BUCKET";
const SCAN = `SELECT ${COLUMNS} FROM events_statements_histogram_by_digest WHERE COUNT_BUCKET > 0`;

export async function startHistograms(session: Session, nowS: number): Promise<HistogramBaseline> {
  return { readAtS: nowS, totals: await read(session, SCAN), moved: new Set() };
}

/** Truncating the digests clears their histograms too, so those in `cleared` start from zero again. */
export function carryHistograms(baseline: HistogramBaseline, moved: string[], cleared: string[]): HistogramBaseline {
  const gone = new Set(cleared);
  return {
    readAtS: baseline.readAtS,
    totals: gone.size === 0 ? baseline.totals : new Map(baseline.totals.entries().filter(([key]) => !gone.has(key))),
    moved: moved.every((key) => baseline.moved.has(key)) ? baseline.moved : baseline.moved.union(new Set(moved)),
  };
}

/** The cheaper way to read `moved` of the table's `digests`, and how long to wait between such reads. */
export function planHistogramRead(moved: number, digests: number): { scan: boolean; intervalS: number } {
  const scanMs = SCAN_MS_PER_DIGEST * digests;
  const lookupMs = moved * (LOOKUP_MS + LOOKUP_MS_PER_DIGEST * digests);
  return { scan: scanMs < lookupMs, intervalS: Math.max(MIN_INTERVAL_S, Math.min(scanMs, lookupMs) / BUDGET / 1000) };
}

/**
 * Reads the histograms of all the digests that moved, or of none while the budget is spent. Reading only some would
 * skew a p95 over several queries; waiting costs only time resolution, since the buckets are cumulative.
 */
export async function pollHistograms(
  session: Session,
  baseline: HistogramBaseline,
  digests: number,
  nowS: number,
): Promise<{ baseline: HistogramBaseline; deltas: Map<string, Histogram> }> {
  const { moved } = baseline;
  const { scan, intervalS } = planHistogramRead(moved.size, digests);
  const deltas = new Map<string, Histogram>();
  if (moved.size === 0 || Math.abs(nowS - baseline.readAtS) < intervalS - JITTER_S) return { baseline, deltas };

  const current = await read(session, scan ? SCAN : [...moved].map(lookup).join(" UNION ALL "));
  const totals = new Map(baseline.totals);
  for (const key of moved) {
    const histogram = current.get(key) ?? [];
    const delta = subtract(histogram, totals.get(key));
    if (delta.size > 0) deltas.set(key, delta);
    totals.set(key, histogram);
  }
  return { baseline: { readAtS: nowS, totals, moved: new Set() }, deltas };
}

/** The LIMIT ends the linear search at the match. */
function lookup(key: string): string {
  const { schema, digest } = variantOf(key);
  return `SELECT ${COLUMNS} FROM (SELECT ${COLUMNS} FROM events_statements_histogram_by_digest
    WHERE SCHEMA_NAME <=> ${literal(schema)} AND DIGEST <=> ${literal(digest === OTHER_DIGEST ? null : digest)}
    LIMIT ${BUCKETS}) AS buckets WHERE COUNT_BUCKET > 0`;
}

/** Hexadecimal reads the same in every SQL mode. */
function literal(text: string | null): string {
  return text === null ? "NULL" : `_utf8mb4 X'${Buffer.from(text).toString("hex")}'`;
}

async function read(session: Session, sql: string): Promise<Map<string, Pairs>> {
  const rows = Map.groupBy(await session.queryArrays(sql), ([schema, digest]) => keyOf(schema, digest));
  return new Map(
    rows
      .entries()
      .map(([key, buckets]) => [key, buckets.flatMap(([, , bucket, count]) => [Number(bucket), Number(count)])]),
  );
}

function unpair(pairs: Pairs): Histogram {
  const histogram: Histogram = new Map();
  for (let index = 0; index < pairs.length; index += 2) histogram.set(pairs[index] ?? 0, pairs[index + 1] ?? 0);
  return histogram;
}

/** The histogram table can be truncated by itself, which shows only as a bucket that fell. */
function subtract(current: Pairs, previous: Pairs = []): Histogram {
  const delta = unpair(current);
  for (const [bucket, count] of unpair(previous)) {
    const rise = (delta.get(bucket) ?? 0) - count;
    if (rise < 0) return unpair(current);
    if (rise > 0) delta.set(bucket, rise);
    else delta.delete(bucket);
  }
  return delta;
}

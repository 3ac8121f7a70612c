import { deserialize, serialize } from "node:v8";
import { zstdCompressSync, zstdDecompressSync } from "node:zlib";
import type { Histogram } from "@cachedeck/core/history/sample";
import type { Session } from "../wire/session.ts";
import { type DigestTable, diffDigests } from "./digests.ts";
import { lookUpHistograms, scanHistograms } from "./histogram-reads.ts";

/** The last read: each digest's counters at the time, and its histogram. */
interface Read {
  digests: DigestTable;
  totals: Map<string, Histogram>;
}

export interface HistogramBaseline {
  /** On our clock, which is the one that history is booked by. */
  readAtS: number;
  /** At least this many digests have run since. */
  moved: number;
  /** A `Read`. Most polls only pass it on, which costs them nothing while it is packed. */
  packed: Uint8Array;
}

/**
 * A histogram is booked when it is read. Reads fall on multiples of one of these, so that each minute, ten minutes or
 * hour that the interval divides gets just its own executions.
 */
const INTERVALS_S = [15, 30, 60, 120, 300, 600, 1200, 1800];
const LONGEST_INTERVAL_S = 3600;
/** Going a little over the budget is better than the next, much longer interval. */
const LEEWAY = 1.25;
/** The share of a backend core that histograms may cost. */
const BUDGET = 0.001;
/** Server CPU on a busy MySQL 8.4. A lookup searches the table linearly, so it too grows with the table. */
const SCAN_MS_PER_DIGEST = 0.06;
const LOOKUP_MS = 0.5;
const LOOKUP_MS_PER_DIGEST = 0.0003;

export function histogramBaseline(readAtS: number, last: Read): HistogramBaseline {
  return { readAtS, moved: 0, packed: zstdCompressSync(serialize(last)) };
}

export async function startHistograms(
  session: Session,
  digests: DigestTable,
  nowS: number,
): Promise<HistogramBaseline> {
  return histogramBaseline(nowS, { digests, totals: await scanHistograms(session) });
}

/** The cheaper way to read `moved` of the table's `digests`, and how often it can be afforded. */
export function planHistogramRead(moved: number, digests: number): { scan: boolean; intervalS: number } {
  const scanMs = SCAN_MS_PER_DIGEST * digests;
  const lookupMs = moved * (LOOKUP_MS + LOOKUP_MS_PER_DIGEST * digests);
  const neededS = Math.min(scanMs, lookupMs) / (BUDGET * LEEWAY) / 1000;
  return { scan: scanMs < lookupMs, intervalS: INTERVALS_S.find((each) => each >= neededS) ?? LONGEST_INTERVAL_S };
}

/**
 * Reads the histograms of all the digests that moved, or of none while the budget is spent. Reading only some would
 * skew a p95 over several queries; waiting costs only time resolution, since the buckets are cumulative.
 */
export async function pollHistograms(
  session: Session,
  baseline: HistogramBaseline,
  { digests, movedNow }: { digests: DigestTable; movedNow: number },
  nowS: number,
): Promise<{ baseline: HistogramBaseline; deltas: Map<string, Histogram> }> {
  const { size } = digests.places;
  const deltas = new Map<string, Histogram>();
  const isDue = (moved: number): boolean => {
    const { intervalS } = planHistogramRead(moved, size);
    return moved > 0 && Math.floor(nowS / intervalS) !== Math.floor(baseline.readAtS / intervalS);
  };
  const atLeast = Math.max(baseline.moved, movedNow);
  if (!isDue(atLeast)) return { baseline: { ...baseline, moved: atLeast }, deltas };

  const last: Read = deserialize(zstdDecompressSync(baseline.packed));
  const moved: string[] = [];
  const reset = diffDigests(last.digests, digests, (key) => moved.push(key));
  if (!isDue(moved.length)) return { baseline: { ...baseline, moved: moved.length }, deltas };

  const { scan } = planHistogramRead(moved.length, size);
  const current = await (scan ? scanHistograms(session) : lookUpHistograms(session, moved));
  // Truncating the digests clears their histograms too.
  const isCleared = (key: string): boolean =>
    reset.has(key) || (last.digests.places.has(key) && !digests.places.has(key));
  const totals = new Map(last.totals.entries().filter(([key]) => !isCleared(key)));
  for (const key of moved) {
    const histogram = current.get(key) ?? new Map<number, number>();
    const delta = subtract(histogram, totals.get(key));
    if (delta.size > 0) deltas.set(key, delta);
    totals.set(key, histogram);
  }
  return { baseline: histogramBaseline(nowS, { digests, totals }), deltas };
}

/** The histogram table can be truncated by itself, which shows only as a bucket that fell. */
function subtract(current: Histogram, previous: Histogram = new Map()): Histogram {
  if (previous.entries().some(([bucket, count]) => (current.get(bucket) ?? 0) < count)) return current;
  const delta: Histogram = new Map();
  for (const [bucket, count] of current) {
    const rise = count - (previous.get(bucket) ?? 0);
    if (rise > 0) delta.set(bucket, rise);
  }
  return delta;
}

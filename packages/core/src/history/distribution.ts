/** Executions in each of MySQL's duration buckets, from bucket 0 on. */
export type Distribution = readonly number[] | Float64Array;

const FIRST_BUCKET_END_MS = 0.01;
const BUCKETS_PER_DECADE = 50;
/** Five of MySQL's buckets make a bar 26% wide, and ten bars a decade. */
const BUCKETS_PER_BAR = 5;

function bucketEndMs(bucket: number): number {
  return FIRST_BUCKET_END_MS * 10 ** (bucket / BUCKETS_PER_DECADE);
}

export function sizeOf(distribution: Distribution): number {
  let size = 0;
  for (let bucket = 0; bucket < distribution.length; bucket++) size += distribution[bucket] ?? 0;
  return size;
}

export function addDistributions(a: Distribution, b: Distribution): Distribution {
  const [longer, shorter] = a.length >= b.length ? [a, b] : [b, a];
  return shorter.length === 0 ? longer : longer.map((count, bucket) => count + (shorter[bucket] ?? 0));
}

/**
 * The duration that `fraction` of the executions stay within, by nearest rank. A bucket is 4.71% wide, so its
 * geometric middle is within 2.33% of the true figure.
 */
export function quantileMs(
  distribution: Distribution,
  fraction: number,
  size: number = sizeOf(distribution),
): number | null {
  // The tolerance keeps 0.95 × 20 from rounding up to rank 20.
  let slower = size - Math.max(1, Math.ceil(size * fraction - 1e-6));
  if (slower < 0) return null;
  for (let bucket = distribution.length - 1; bucket >= 0; bucket--) {
    slower -= distribution[bucket] ?? 0;
    if (slower < 0) return bucketEndMs(bucket - 0.5);
  }
  return null;
}

export interface DistributionBar {
  fromMs: number;
  toMs: number;
  /** Executions in each period. */
  before: number;
  after: number;
}

/** Two distributions on one logarithmic axis, from the fastest execution of either to the slowest. */
export function barsOf(before: Distribution, after: Distribution): DistributionBar[] {
  const both = addDistributions(before, after);
  const firstBucket = both.findIndex((count) => count > 0);
  if (firstBucket < 0) return [];

  const bars: DistributionBar[] = [];
  const lastBar = Math.ceil((both.length - 1) / BUCKETS_PER_BAR);
  for (let bar = Math.ceil(firstBucket / BUCKETS_PER_BAR); bar <= lastBar; bar++) {
    const last = bar * BUCKETS_PER_BAR;
    const countIn = (side: Distribution): number =>
      sizeOf(side.slice(Math.max(0, last - BUCKETS_PER_BAR + 1), last + 1));
    bars.push({
      fromMs: bar === 0 ? 0 : bucketEndMs(last - BUCKETS_PER_BAR),
      toMs: bucketEndMs(last),
      before: countIn(before),
      after: countIn(after),
    });
  }
  return bars;
}

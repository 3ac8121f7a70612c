/** What one cache did during one poll. */
export interface Reading {
  atMs: number;
  spanMs: number;
  calls: number;
  hits: number;
}

/** Sums over readings. In a baseline they fade with age. */
export interface Tally {
  spanMs: number;
  calls: number;
  hits: number;
  /** Summed over calls: the traffic around each, in calls a second, and the entries that were live for it. */
  callRates: number;
  entries: number;
  /** Squared distances from the expected hits, and what independent calls would have made them. */
  squaredError: number;
  variance: number;
}

export const NO_TALLY: Tally = { spanMs: 0, calls: 0, hits: 0, callRates: 0, entries: 0, squaredError: 0, variance: 0 };

const MIN_MEMORY_MS = 30 * 60_000;
const MEMORY_TTLS = 4;
/** A quiet cache remembers this many calls, however long ago they were. */
const MIN_MEMORY_CALLS = 500;
const SLOTS_PER_TTL = 10;
/** An expired entry is missed only when it is next asked for, so an echo trails its TTL. */
const ECHO_TTLS = 1.5;
/** A slot averages a short burst of misses with the quiet that follows it, and so understates the burst. */
const ECHO_GAIN = 2;

export function addTally(older: Tally, newer: Tally, keep = 1): Tally {
  return {
    spanMs: older.spanMs * keep + newer.spanMs,
    calls: older.calls * keep + newer.calls,
    hits: older.hits * keep + newer.hits,
    callRates: older.callRates * keep + newer.callRates,
    entries: older.entries * keep + newer.entries,
    squaredError: older.squaredError * keep + newer.squaredError,
    variance: older.variance * keep + newer.variance,
  };
}

export function learn(baseline: Tally, seen: Tally, ttlMs: number): Tally {
  const memoryMs = Math.max(MIN_MEMORY_MS, MEMORY_TTLS * ttlMs);
  return addTally(baseline, seen, 1 / (1 + Math.min(seen.spanMs / memoryMs, seen.calls / MIN_MEMORY_CALLS)));
}

/** The readings of the last TTL and its echo, merged into a few slots, oldest first. */
export function remember(recent: readonly Reading[], reading: Reading, ttlMs: number): Reading[] {
  const slots = recent.filter(({ atMs }) => atMs > reading.atMs - ECHO_TTLS * ttlMs);
  const last = slots.at(-1);
  if (last && last.spanMs < ttlMs / SLOTS_PER_TTL) {
    slots[slots.length - 1] = {
      atMs: reading.atMs,
      spanMs: last.spanMs + reading.spanMs,
      calls: last.calls + reading.calls,
      hits: last.hits + reading.hits,
    };
  } else slots.push(reading);
  return slots;
}

export interface Expectation {
  /** The lowest hit ratio that a healthy cache should show in this reading. */
  ratio: number;
  /** Calls a second over the last TTL. */
  callRate: number;
  entries: number;
}

/**
 * Two things lower a healthy TTL cache's ratio, and both have a bound.
 *
 * Less traffic: a key that is asked for λ times a second hits with odds λ × TTL, so the odds of a hit fall at most
 * in proportion to the traffic, whatever the mix of keys.
 *
 * Fewer entries: each miss stores one for a TTL, so the misses of the last TTL count the live entries. After a lull
 * or a mass expiry there are fewer than usual, and the ratio may fall in proportion. A broken cache has more.
 */
export function expectation(baseline: Tally, recent: readonly Reading[], reading: Reading, ttlMs: number): Expectation {
  let { spanMs, calls } = reading;
  let entries = 0;
  for (const slot of recent) {
    const share = Math.min(1, Math.max(0, (slot.atMs - (reading.atMs - ttlMs)) / slot.spanMs));
    spanMs += slot.spanMs * share;
    calls += slot.calls * share;
    entries += (slot.calls - slot.hits) * share;
  }
  // A call can hit only thanks to the others.
  const callRate = (Math.max(0, calls - 1) / spanMs) * 1000;
  if (baseline.hits === 0) return { ratio: 0, callRate, entries };

  const usual = baseline.hits / baseline.calls;
  // A cache with no TTL keeps its entries through any lull.
  if (ttlMs === 0) return { ratio: usual, callRate, entries };
  const traffic =
    callRate * baseline.calls >= baseline.callRates ? 1 : (callRate * baseline.calls) / baseline.callRates;
  const atThisTraffic = traffic === 0 ? 0 : (usual * traffic) / (usual * traffic + 1 - usual);
  const fill = Math.min(1, (entries + 1) / (baseline.entries / baseline.calls + 1));
  return { ratio: Math.min(atThisTraffic, usual * fill), callRate, entries };
}

/**
 * Entries that were stored together expire together, and their misses come again a TTL later. This counts the unusual
 * misses from before `sinceMs` whose echo may fall between then and `nowMs`.
 */
export function echoOf(
  baseline: Tally,
  recent: readonly Reading[],
  sinceMs: number,
  nowMs: number,
  ttlMs: number,
): number {
  const misses = baseline.calls - baseline.hits;
  let echo = 0;
  for (const { atMs, spanMs, calls, hits } of recent) {
    if (atMs > sinceMs || atMs - spanMs > nowMs - ttlMs) break;
    echo += Math.max(0, calls - hits - misses * Math.min(spanMs / baseline.spanMs, calls / baseline.calls));
  }
  return echo * ECHO_GAIN;
}

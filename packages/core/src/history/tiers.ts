import { DAY_MS, HOUR_MS, MINUTE_MS, SECOND_MS } from "../time/units.ts";

export interface Tier {
  /** Its place in `TIERS`, which is what the tables store. */
  level: number;
  stepMs: number;
  keepMs: number;
  /** A multiple of the next tier's step and of every finer tier's partition, so that a drop never cuts through either. */
  partitionMs: number;
}

const FINEST_TIER: Tier = { level: 0, stepMs: 5 * SECOND_MS, keepMs: 2 * HOUR_MS, partitionMs: 30 * MINUTE_MS };
export const FINEST_STEP_MS = FINEST_TIER.stepMs;
export const LONGEST_RANGE_MS = 1830 * DAY_MS;

/**
 * Each step divides the next, and buckets start at multiples of their step since 1970 UTC. The tiers of 6 hours and of
 * several days keep nothing longer than the one before them: they are there so that any range is a few dozen buckets.
 */
export const TIERS: readonly Tier[] = [
  FINEST_TIER,
  { level: 1, stepMs: MINUTE_MS, keepMs: 2 * DAY_MS, partitionMs: 12 * HOUR_MS },
  { level: 2, stepMs: 10 * MINUTE_MS, keepMs: 35 * DAY_MS, partitionMs: 6 * DAY_MS },
  { level: 3, stepMs: HOUR_MS, keepMs: 397 * DAY_MS, partitionMs: 72 * DAY_MS },
  { level: 4, stepMs: 6 * HOUR_MS, keepMs: 397 * DAY_MS, partitionMs: 216 * DAY_MS },
  { level: 5, stepMs: DAY_MS, keepMs: LONGEST_RANGE_MS, partitionMs: 216 * DAY_MS },
  { level: 6, stepMs: 6 * DAY_MS, keepMs: LONGEST_RANGE_MS, partitionMs: 216 * DAY_MS },
  { level: 7, stepMs: 36 * DAY_MS, keepMs: LONGEST_RANGE_MS, partitionMs: 216 * DAY_MS },
  { level: 8, stepMs: 216 * DAY_MS, keepMs: LONGEST_RANGE_MS, partitionMs: 216 * DAY_MS },
];

export function tierAt(level: number): Tier {
  const tier = TIERS[level];
  if (!tier) throw new RangeError(`There is no history tier ${level}.`);
  return tier;
}

export function floorTo(ms: number, stepMs: number): number {
  return Math.floor(ms / stepMs) * stepMs;
}

export function ceilTo(ms: number, stepMs: number): number {
  return Math.ceil(ms / stepMs) * stepMs;
}

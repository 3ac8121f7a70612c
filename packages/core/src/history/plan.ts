import { DAY_MS } from "../time/units.ts";
import type { Period } from "./period.ts";
import { ceilTo, floorTo, TIERS, type Tier, tierAt } from "./tiers.ts";

export interface Bucket extends Period {
  level: number;
}

/** Which buckets of one cluster can be read. Both lists are indexed by tier level. */
export interface Horizons {
  /** Earlier buckets have been dropped. Never later for a coarser tier than for a finer one. */
  keptFromMs: readonly number[];
  /** Later buckets have not been rolled up yet. */
  completeUntilMs: readonly number[];
}

export function keptFrom(horizons: Horizons, level: number): number {
  return horizons.keptFromMs[level] ?? 0;
}

export function completeUntil(horizons: Horizons, level: number): number {
  if (level === 0) return Number.POSITIVE_INFINITY;
  // Nothing can be rolled up from a dropped partition, so whatever comes late for that time is written here directly.
  return Math.max(horizons.completeUntilMs[level] ?? 0, keptFrom(horizons, level - 1));
}

/** The step of the finest buckets still kept at `ms`. Where nothing is kept, any step will do. */
export function resolutionAt(horizons: Horizons, ms: number): number {
  return TIERS.find((tier) => ms >= keptFrom(horizons, tier.level))?.stepMs ?? DAY_MS;
}

/** The shortest period around `period` that whole buckets can make up. */
export function snapOutward(horizons: Horizons, { fromMs, toMs }: Period): Period {
  return {
    fromMs: floorTo(fromMs, resolutionAt(horizons, fromMs)),
    toMs: ceilTo(toMs, resolutionAt(horizons, toMs)),
  };
}

/**
 * The fewest buckets that make up a snapped period, in order: coarse ones inside, finer ones at the edges. Those
 * outside `recorded`, the time from the cluster's first batch to its last, are left out.
 */
export function planBuckets(horizons: Horizons, { fromMs, toMs }: Period, recorded: Period): Bucket[] {
  const buckets: Bucket[] = [];
  let atMs = Math.max(fromMs, keptFrom(horizons, TIERS.length - 1));
  const fits = ({ level, stepMs }: Tier): boolean =>
    atMs % stepMs === 0 &&
    atMs >= keptFrom(horizons, level) &&
    atMs + stepMs <= Math.min(toMs, completeUntil(horizons, level));

  while (atMs < Math.min(toMs, recorded.toMs)) {
    const tier = TIERS.findLast(fits);
    const endMs = atMs + (tier?.stepMs ?? resolutionAt(horizons, atMs));
    if (tier && endMs > recorded.fromMs) buckets.push({ level: tier.level, fromMs: atMs, toMs: endMs });
    atMs = endMs;
  }
  return buckets;
}

/** The same sums as a plan's, from fewer buckets. */
export interface Shortcut {
  added: Bucket[];
  takenAway: Bucket[];
}

/**
 * Where a plan holds most of a coarser bucket, it is quicker to read that and take the rest away: 9 minutes are 10
 * less 1. `isSum` tells whether a rolled-up bucket holds just what its finer ones do.
 */
export function shorten(horizons: Horizons, plan: readonly Bucket[], isSum: (bucket: Bucket) => boolean): Shortcut {
  const shortcut: Shortcut = { added: [], takenAway: [] };
  let pending = plan;
  for (const { level, stepMs } of TIERS.slice(1)) {
    const { finer = [], coarser = [] } = Object.groupBy(pending, (each) => (each.level < level ? "finer" : "coarser"));
    for (const [fromMs, parts] of Map.groupBy(finer, (each) => floorTo(each.fromMs, stepMs))) {
      const whole = { level, fromMs, toMs: fromMs + stepMs };
      const restCount = stepMs / tierAt(level - 1).stepMs - parts.length;
      if (restCount + 1 < parts.length && whole.toMs <= completeUntil(horizons, level) && isSum(whole)) {
        const starts = new Set(parts.map((part) => part.fromMs));
        shortcut.takenAway.push(...bucketsOver(level - 1, whole).filter((each) => !starts.has(each.fromMs)));
        coarser.push(whole);
      } else shortcut.added.push(...parts);
    }
    pending = coarser;
  }
  shortcut.added.push(...pending);
  return shortcut;
}

/** Every bucket of one tier that `period` touches. */
export function bucketsOver(level: number, { fromMs, toMs }: Period): Bucket[] {
  const { stepMs } = tierAt(level);
  const buckets: Bucket[] = [];
  for (let atMs = floorTo(fromMs, stepMs); atMs < toMs; atMs += stepMs) {
    buckets.push({ level, fromMs: atMs, toMs: atMs + stepMs });
  }
  return buckets;
}

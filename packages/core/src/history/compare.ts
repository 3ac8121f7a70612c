import { HOUR_MS } from "../time/units.ts";
import { type FigureName, figureOf, type Measured } from "./figures.ts";
import type { Period } from "./period.ts";
import { ceilTo, floorTo } from "./tiers.ts";

/** With fewer calls than this on either side, a ratio or a percentile moves by chance. */
const FEWEST_CALLS = 30;
/** Neighbouring histogram buckets are 4.7% apart. */
const SMALLEST_P95_FACTOR = 1.05;

export interface Change {
  queryId: number;
  before: Measured;
  after: Measured;
}

export interface Changes {
  /** Biggest first. */
  movers: Record<"calls" | "hitRatio" | "p95" | "cpu", Change[]>;
  /** Busiest first. Empty unless both periods were polled, since a gap says nothing about what ran. */
  added: Change[];
  gone: Change[];
}

function callsIn(measured: Measured): number {
  return figureOf("calls", measured) ?? 0;
}

function rank(changes: readonly Change[], name: FigureName, size: (before: number, after: number) => number): Change[] {
  return changes
    .map((change) => {
      const before = figureOf(name, change.before);
      const after = figureOf(name, change.after);
      return { change, size: before === null || after === null ? 0 : size(before, after) };
    })
    .filter((each) => each.size > 0)
    .sort((a, b) => b.size - a.size || a.change.queryId - b.change.queryId)
    .map(({ change }) => change);
}

function difference(before: number, after: number): number {
  return Math.abs(after - before);
}

function factor(before: number, after: number): number {
  return Math.max(before / after, after / before) - SMALLEST_P95_FACTOR;
}

/** Calls and CPU are compared as rates, so the periods may differ in length. */
export function rankChanges(changes: readonly Change[]): Changes {
  const busy = changes.filter(({ before, after }) => Math.min(callsIn(before), callsIn(after)) >= FEWEST_CALLS);
  const calls = rank(changes, "callsPerSecond", difference);
  return {
    movers: {
      calls,
      hitRatio: rank(busy, "hitRatio", difference),
      p95: rank(busy, "p95Ms", factor),
      cpu: rank(changes, "cpuCores", difference),
    },
    added: calls.filter(({ before }) => callsIn(before) === 0),
    gone: calls.filter(({ after }) => callsIn(after) === 0),
  };
}

/**
 * Up to an hour on each side of a change, within `quiet`, the time between the changes before and after it. The bucket
 * that holds a change has calls from both sides, so it belongs to neither.
 */
export function periodsAround(atMs: number, quiet: Period, bucketMs: number): { before: Period; after: Period } {
  const toMs = floorTo(atMs, bucketMs);
  const fromMs = ceilTo(atMs, bucketMs);
  return {
    before: { fromMs: Math.min(toMs - bucketMs, ceilTo(Math.max(quiet.fromMs, toMs - HOUR_MS), bucketMs)), toMs },
    after: { fromMs, toMs: Math.max(fromMs + bucketMs, floorTo(Math.min(quiet.toMs, fromMs + HOUR_MS), bucketMs)) },
  };
}

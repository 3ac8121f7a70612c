import { DAY_MS, MINUTE_MS } from "../time/units.ts";
import { addTally, echoOf, expectation, learn, NO_TALLY, type Reading, remember, type Tally } from "./baseline.ts";

/** A run of readings whose hits, taken together, stay under a line: a CUSUM that remembers how it got there. */
interface Run {
  sinceMs: number;
  /** Hits short of the line. The run ends when later readings have made them up. */
  shortfall: number;
  /** Time spent in readings that were under the line. */
  lowMs: number;
  /** These three count a surge as if it were the usual traffic. */
  weight: number;
  expectedHits: number;
  weightedHits: number;
  seen: Tally;
  /** The reading in which it began, which is part good and part bad. */
  first: Tally;
}

/** One reading as a run counts it. `expected` and `line` are ratios. */
interface Step {
  weight: number;
  hits: number;
  expected: number;
  line: number;
}

export interface Drop {
  sinceMs: number;
  before: number;
  after: number;
  callsPerSecond: number;
}

interface Spell {
  sinceMs: number;
  untilMs: number;
  ratio: number;
}

/** Plain JSON. */
export interface Watch {
  baseline: Tally;
  recent: Reading[];
  /** Calls a millisecond over the last few minutes. */
  pace: number;
  collapse: Run | null;
  /** The baseline stands still during a sag, so that a fall cannot teach it to expect less. */
  sag: Run | null;
  drop: Drop | null;
  /** The good readings since the last bad one, during a drop. */
  mending: { spanMs: number; calls: number; hits: number } | null;
  /** The latest drops that ended by themselves. */
  spells: Spell[];
}

export const NEW_WATCH: Watch = {
  baseline: NO_TALLY,
  recent: [],
  pace: 0,
  collapse: null,
  sag: null,
  drop: null,
  mending: null,
  spells: [],
};

/** Under half of the expected hits, for four polls at the default interval. */
const COLLAPSE = { share: 0.5, lowMs: 18_000 };
/** A fall of `points`, for two minutes. Readings count towards it from `linePoints` down. */
const SAG = { points: 0.12, linePoints: 0.08, deepestPoints: 0.22, lowMs: 2 * MINUTE_MS };
/** A sag that has not fired by now is the new normal. */
const SAG_LIMIT = { spanMs: 15 * MINUTE_MS, calls: 2000 };
const MIN_BASELINE = { spanMs: 10_000, hits: 20 };
const MIN_LOST_HITS = 30;
const MIN_SIGMAS = 6;
const MEND = { points: 0.05, gain: 0.3, holdMs: 25_000, maxHoldMs: 30 * MINUTE_MS, hits: 30 };
const HABIT = { days: 2, withinMs: 30 * MINUTE_MS, points: 0.1, patience: 1.5 };
const PACE_MEMORY_MS = 3 * MINUTE_MS;
const KEPT_SPELLS = 8;

function extend(run: Run | null, seen: Tally, atMs: number, step: Step): Run | null {
  const { weight, hits, expected, line } = step;
  const short = line * weight - hits;
  const shortfall = (run?.shortfall ?? 0) + short;
  if (shortfall <= 0) return null;
  return {
    sinceMs: run?.sinceMs ?? atMs - seen.spanMs,
    shortfall,
    lowMs: (run?.lowMs ?? 0) + (short > 0 ? seen.spanMs : 0),
    weight: (run?.weight ?? 0) + weight,
    expectedHits: (run?.expectedHits ?? 0) + expected * weight,
    weightedHits: (run?.weightedHits ?? 0) + hits,
    seen: addTally(run?.seen ?? NO_TALLY, seen),
    first: run?.first ?? seen,
  };
}

/** Near 100% a single miss would otherwise look like proof. */
function varianceOf(ratio: number): number {
  return Math.max(ratio * (1 - ratio), 0.05);
}

/** Whether the lost hits are beyond chance, given how unevenly this cache's hits come and how young its baseline is. */
function isBeyondChance({ weight, expectedHits, weightedHits }: Run, baseline: Tally, echo: number): boolean {
  const lost = expectedHits - weightedHits - echo;
  const dispersion = Math.max(1, baseline.squaredError / Math.max(1, baseline.variance));
  const variance = dispersion * weight * varianceOf(expectedHits / weight) * (1 + weight / baseline.calls);
  return lost >= MIN_LOST_HITS && lost >= MIN_SIGMAS * Math.sqrt(variance);
}

/** A drop like those at this time of day on two earlier days, such as a nightly job's, until it outlasts them. */
function isHabit(spells: readonly Spell[], { sinceMs, after }: Drop, nowMs: number): boolean {
  const days = spells.flatMap((spell) => {
    const daysAgo = Math.round((sinceMs - spell.sinceMs) / DAY_MS);
    const alike =
      daysAgo >= 1 &&
      daysAgo <= 7 &&
      Math.abs(sinceMs - spell.sinceMs - daysAgo * DAY_MS) <= HABIT.withinMs &&
      after >= spell.ratio - HABIT.points &&
      nowMs - sinceMs <= (spell.untilMs - spell.sinceMs) * HABIT.patience;
    return alike ? [daysAgo] : [];
  });
  return new Set(days).size >= HABIT.days;
}

function dropOf({ sinceMs, seen, first }: Run, baseline: Tally): Drop {
  const settled = first.calls <= seen.calls / 2 ? addTally(first, seen, -1) : seen;
  return {
    sinceMs,
    before: baseline.hits / baseline.calls,
    after: settled.hits / settled.calls,
    callsPerSecond: (seen.calls / seen.spanMs) * 1000,
  };
}

/** A surge of cold keys dilutes the ratio without taking a hit away, so hits are set against the calls of a moment ago. */
function collapseStep({ pace }: Watch, { spanMs, calls, hits }: Reading, expected: number): Step {
  const weight = Math.min(calls, 1 + pace * spanMs);
  return { weight, hits: Math.min(hits, weight), expected, line: expected * COLLAPSE.share };
}

/** A sag must be made of many low readings: no surge counts for more than usual, and no plunge for all its depth. */
function sagStep({ baseline }: Watch, { spanMs, calls, hits }: Reading, expected: number): Step {
  const weight = Math.min(calls, 1 + (baseline.callRates / baseline.calls / 1000) * spanMs);
  const floor = (expected - SAG.deepestPoints) * weight - Math.sqrt(weight * varianceOf(expected));
  const line = Math.max(expected - SAG.linePoints, expected * COLLAPSE.share);
  return { weight, hits: calls && Math.max((hits / calls) * weight, floor), expected, line };
}

function look(watch: Watch, reading: Reading, seen: Tally, expected: number, ttlMs: number): Watch {
  const { baseline, recent, pace, spells } = watch;
  const { atMs } = reading;
  if (baseline.spanMs < MIN_BASELINE.spanMs || baseline.hits < MIN_BASELINE.hits) {
    return { ...watch, baseline: learn(baseline, seen, ttlMs) };
  }
  const [steep, gentle] = [collapseStep(watch, reading, expected), sagStep(watch, reading, expected)];
  const collapse = extend(watch.collapse, seen, atMs, steep);
  const sag = extend(watch.sag, seen, atMs, gentle);

  const isProven = (run: Run | null, step: Step, lowMs: number, points: number): run is Run =>
    run !== null &&
    run.lowMs >= lowMs &&
    step.hits < step.line * step.weight &&
    run.expectedHits - run.weightedHits >= points * run.weight &&
    isBeyondChance(run, baseline, echoOf(baseline, recent, run.sinceMs, atMs, ttlMs));
  const next: Watch = { baseline, recent, pace, collapse, sag, drop: null, mending: null, spells };
  if (isProven(collapse, steep, COLLAPSE.lowMs, 0)) next.drop = dropOf(collapse, baseline);
  else if (isProven(sag, gentle, SAG.lowMs, SAG.points)) next.drop = dropOf(sag, baseline);

  if (next.drop) return { ...next, collapse: null, sag: null };
  if (sag && sag.seen.spanMs >= SAG_LIMIT.spanMs && sag.seen.calls >= SAG_LIMIT.calls) next.sag = null;
  if (!next.sag) next.baseline = learn(baseline, watch.sag ? addTally(watch.sag.seen, seen) : seen, ttlMs);
  return next;
}

function mend(watch: Watch, drop: Drop, { atMs, spanMs, calls, hits }: Reading, expected: number): Watch {
  if (calls === 0) return watch;
  const mending = {
    spanMs: (watch.mending?.spanMs ?? 0) + spanMs,
    calls: (watch.mending?.calls ?? 0) + calls,
    hits: (watch.mending?.hits ?? 0) + hits,
  };
  // Thin traffic may excuse a ratio below the old one, but only a ratio well above the drop's.
  const line = Math.min(drop.before - MEND.points, Math.max(expected - MEND.points, drop.after + MEND.gain));
  const chance = 2 * Math.sqrt(mending.calls * varianceOf(line));
  if (mending.hits < line * mending.calls - chance) return { ...watch, mending: null };

  // Each drop in the last hours makes the next recovery wait longer, so that a flapping cache goes quiet.
  const flaps = watch.spells.filter(({ untilMs }) => drop.sinceMs - untilMs < 2 * MEND.maxHoldMs).length;
  const holdMs = Math.min(MEND.holdMs * 8 ** flaps, MEND.maxHoldMs);
  if (mending.spanMs < holdMs || mending.hits < MEND.hits) return { ...watch, mending };
  if (mending.hits < line * mending.calls) return { ...watch, mending: null };
  const spell = { sinceMs: drop.sinceMs, untilMs: atMs, ratio: drop.after };
  return { ...watch, drop: null, mending: null, spells: [...watch.spells, spell].slice(-KEPT_SPELLS) };
}

/** `ttlMs` is 0 for a cache whose entries do not expire. A missed poll is no reading, and so changes nothing. */
export function nextWatch(watch: Watch, reading: Reading, ttlMs: number): Watch {
  const { spanMs, calls, hits } = reading;
  // Before its first hit a cache may not be on the nodes yet.
  if (watch.baseline.calls === 0 && hits === 0) return watch;
  const { ratio, callRate, entries } = expectation(watch.baseline, watch.recent, reading, ttlMs);
  const paceMs = Math.min(watch.baseline.spanMs, PACE_MEMORY_MS);
  const pace = (watch.pace * paceMs + calls) / (paceMs + spanMs);
  const current = { ...watch, pace, recent: remember(watch.recent, reading, ttlMs) };
  if (watch.drop) return mend(current, watch.drop, reading, ratio);
  const variance = calls * varianceOf(ratio);
  const seen = {
    spanMs,
    calls,
    hits,
    callRates: calls * callRate,
    entries: calls * entries,
    // Only shortfalls show how far a healthy cache strays, and they are half of the spread. An outlier counts as less.
    squaredError: 2 * Math.min(Math.max(0, ratio * calls - hits) ** 2, MIN_SIGMAS ** 2 * variance),
    variance,
  };
  return look(current, reading, seen, ratio, ttlMs);
}

/** The drop to alert on, if any. */
export function alarmOf({ drop, spells }: Watch, nowMs: number): Drop | null {
  return drop && !isHabit(spells, drop, nowMs) ? drop : null;
}

/** A proxy that restarts has lost its entries, which explains the misses that follow. */
export function afterRestart(watch: Watch): Watch {
  return { ...watch, collapse: null, recent: watch.recent.map((slot) => ({ ...slot, hits: slot.calls })) };
}

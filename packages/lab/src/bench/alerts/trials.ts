import { DAY_MS } from "@cachedeck/core/time/units";
import { cohortCache, exactCache, KEY_MIXES, type KeyClass, keysFor, POLL_MS, steadyRatio } from "./cache.ts";
import type { Draws } from "./draws.ts";
import { cachedeckJudge, type Judge, prometheusJudge } from "./judges.ts";
import type { Pattern } from "./traffic.ts";

export const JUDGE_NAMES = ["Cachedeck", "Prometheus, under 80%", "Prometheus, own threshold"];

/** The second Prometheus rule is set for each cache, at the same fraction of its usual ratio as 80% is of 90%. */
function judgesFor(ttlMs: number, ratio: number): Judge[] {
  return [cachedeckJudge(ttlMs), prometheusJudge(0.8), prometheusJudge((ratio * 8) / 9)];
}

function pick<Item>(items: readonly Item[], draws: Draws): Item {
  return items[Math.floor(draws.uniform() * items.length)] as Item;
}

const TTLS_MS = [5000, 5000, 10_000, 30_000, 60_000, 300_000, 3_600_000];
const RATES = [0.05, 0.5, 5, 50, 500];
const RATIOS = [0.35, 0.6, 0.8, 0.9, 0.95, 0.99];

/** The alerts that each judge raises on one healthy cache, picked at random and watched from birth. */
export function countFalseAlerts(pattern: Pattern, days: number, draws: Draws): number[] {
  const [ttlMs, rate] = [pick(TTLS_MS, draws), pick(RATES, draws)];
  const classes = keysFor(pick(Object.values(KEY_MIXES), draws), pick(RATIOS, draws), rate, ttlMs);
  const ratio = steadyRatio(classes, rate, ttlMs);
  const cache = cohortCache(classes, ttlMs, draws);
  const loadAt = pattern(rate, draws);
  const scores = judgesFor(ttlMs, ratio).map((judge) => ({ judge, firing: false, alerts: 0 }));
  for (let atMs = POLL_MS; atMs <= days * DAY_MS; atMs += POLL_MS) {
    const { calls, hits } = cache(loadAt(atMs));
    const reading = { atMs, spanMs: POLL_MS, calls, hits };
    for (const score of scores) {
      const firing = score.judge(reading);
      if (firing && !score.firing) score.alerts++;
      score.firing = firing;
    }
  }
  return scores.map(({ alerts }) => alerts);
}

export interface Fall {
  to: number;
  /** How long the cache has served when it falls. */
  ageMs: number;
}

const USUAL = { ratio: 0.9, rate: 50 };
const GIVE_UP_MS = 15 * 60_000;

/**
 * Seconds from a fall to each judge's alert, or infinity. At a random moment within a poll, a share of the calls
 * starts to carry a unique key, which takes a cache of 90% at 50 calls a second down to `to`.
 */
export function timeDetection(pattern: Pattern, { to, ageMs }: Fall, draws: Draws): number[] {
  const ttlMs = pick(TTLS_MS.slice(0, -1), draws);
  const classes = keysFor(pick(Object.values(KEY_MIXES), draws), USUAL.ratio, USUAL.rate, ttlMs);
  const cache = exactCache(classes, ttlMs, draws);
  const spoilt = spoiltShare(classes, ttlMs, to);
  const loadAt = pattern(USUAL.rate, draws);
  const fallMs = ageMs + draws.uniform() * POLL_MS;
  const scores = judgesFor(ttlMs, USUAL.ratio).map((judge) => ({ judge, delayS: Number.POSITIVE_INFINITY }));
  for (let atMs = POLL_MS; atMs <= fallMs + GIVE_UP_MS; atMs += POLL_MS) {
    const { callsPerSecond, uniquePerSecond } = loadAt(atMs);
    const share = spoilt * Math.min(1, Math.max(0, (atMs - fallMs) / POLL_MS));
    const load = {
      callsPerSecond: callsPerSecond * (1 - share),
      uniquePerSecond: uniquePerSecond + callsPerSecond * share,
    };
    const reading = { atMs, spanMs: POLL_MS, ...cache(load) };
    for (const score of scores) {
      if (score.judge(reading) && atMs > fallMs) score.delayS = Math.min(score.delayS, (atMs - fallMs) / 1000);
    }
  }
  return scores.map(({ delayS }) => delayS);
}

/** The calls that keep their keys also hit less, being fewer. */
function spoiltShare(classes: readonly KeyClass[], ttlMs: number, to: number): number {
  let share = 0;
  while (share < 1 && (1 - share) * steadyRatio(classes, USUAL.rate * (1 - share), ttlMs) > to) share += 0.001;
  return Math.min(1, share);
}

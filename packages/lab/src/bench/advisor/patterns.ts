import type { Random } from "../../shop/random.ts";

export interface KeyCall {
  atMs: number;
  key: number;
  /** One of two accounts. */
  account: 0 | 1;
}

export interface Pattern {
  /** The estimator was developed against the pattern. The others were first tried once it was finished. */
  tuned: boolean;
  bursty: boolean;
  calls(random: Random, durationMs: number): KeyCall[];
}

const CALLS_PER_SECOND = 15;

export function arrivals(random: Random, durationMs: number, perSecond: number): number[] {
  const times: number[] = [];
  const gapMs = (): number => (-Math.log(1 - random.fraction()) * 1000) / perSecond;
  for (let atMs = gapMs(); atMs < durationMs; atMs += gapMs()) times.push(atMs);
  return times;
}

function steady(tuned: boolean, draw: (random: Random) => number, accounts = 1): Pattern {
  return {
    tuned,
    bursty: false,
    calls: (random, durationMs) =>
      arrivals(random, durationMs, CALLS_PER_SECOND).map((atMs) => ({
        atMs,
        key: draw(random),
        account: random.scattered(accounts) === 1 ? 0 : 1,
      })),
  };
}

function zipf(keys: number, exponent: number): (random: Random) => number {
  let total = 0;
  const sums = Float64Array.from({ length: keys }, (_, rank) => {
    total += (rank + 1) ** -exponent;
    return total;
  });
  return (random) => {
    const drawn = random.fraction() * total;
    return sums.findIndex((sum) => sum >= drawn);
  };
}

/** Visitors who each ask for one key `size` times on average, `gapMs` apart on average. */
function visits(tuned: boolean, size: number, gapMs: number, draw: (random: Random) => number): Pattern {
  return {
    tuned,
    bursty: true,
    calls(random, durationMs): KeyCall[] {
      const calls: KeyCall[] = [];
      const leadMs = 5 * size * gapMs;
      for (const startMs of arrivals(random, durationMs + leadMs, CALLS_PER_SECOND / size)) {
        const key = draw(random);
        let atMs = startMs - leadMs;
        do {
          if (atMs >= 0 && atMs < durationMs) calls.push({ atMs, key, account: 0 });
          atMs -= Math.log(1 - random.fraction()) * gapMs;
        } while (random.fraction() > 1 / size);
      }
      return calls;
    },
  };
}

export const PATTERNS: Record<string, Pattern> = {
  uniform_300: steady(true, (random) => random.scattered(300)),
  zipf_11: steady(true, zipf(100_000, 1.1)),
  short_bursts: visits(true, 4, 200, (random) => random.scattered(1e9)),
  uniform_20: steady(true, (random) => random.scattered(20)),
  zipf_07: steady(true, zipf(5000, 0.7)),
  hot_and_cold: steady(true, (random) => random.scattered(random.fraction() < 0.7 ? 10 : 1e6)),
  two_accounts: steady(true, (random) => random.scattered(60), 2),
  long_visits: visits(true, 5, 3000, zipf(2000, 0.8)),
  uniform_45: steady(false, (random) => random.scattered(45)),
  zipf_09: steady(false, zipf(400, 0.9)),
  zipf_14: steady(false, zipf(20_000, 1.4)),
  brisk_visits: visits(false, 3, 900, (random) => random.scattered(800)),
};

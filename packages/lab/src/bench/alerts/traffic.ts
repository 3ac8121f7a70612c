import { DAY_MS } from "@cachedeck/core/time/units";
import { type Load, POLL_MS } from "./cache.ts";
import type { Draws } from "./draws.ts";

/** The load of each poll in turn, for a cache whose usual traffic is `rate` calls a second. */
export type Pattern = (rate: number, draws: Draws) => (atMs: number) => Load;

const plain = (callsPerSecond: number): Load => ({ callsPerSecond, uniquePerSecond: 0 });

/** Log-normal noise with a mean of 1 and a memory of `memoryMs`. */
function wander(draws: Draws, sigma: number, memoryMs: number): () => number {
  const keep = Math.exp(-POLL_MS / memoryMs);
  const step = Math.sqrt(1 - keep * keep);
  let level = draws.normal();
  return () => {
    level = level * keep + step * draws.normal();
    return Math.exp(sigma * level - (sigma * sigma) / 2);
  };
}

/** Whether each poll falls in a spell, with spells and gaps of exponential length. */
function spells(draws: Draws, gapMs: number, lengthMs: number): () => boolean {
  let on = false;
  return () => {
    if (draws.uniform() < POLL_MS / (on ? lengthMs : gapMs)) on = !on;
    return on;
  };
}

/** From 1.8 at midday down to 0.2 at night. */
function daily(draws: Draws): (atMs: number) => number {
  const phase = draws.uniform();
  return (atMs: number) => 1 + 0.8 * Math.sin(2 * Math.PI * (atMs / DAY_MS + phase));
}

/** The detector's constants were chosen on these. */
export const TUNING_PATTERNS = {
  steady: (rate) => () => plain(rate),
  "over-dispersed": (rate, draws) => {
    const noise = wander(draws, 0.4, 20_000);
    return () => plain(rate * noise());
  },
  bursty: (rate, draws) => {
    const burst = spells(draws, 600_000, 30_000);
    return () => plain(rate * (burst() ? 5 : 1));
  },
  daily: (rate, draws) => {
    const day = daily(draws);
    const noise = wander(draws, 0.2, 60_000);
    return (atMs) => plain(rate * day(atMs) * noise());
  },
  lulls: (rate, draws) => {
    const lull = spells(draws, 1_800_000, 300_000);
    return () => plain(lull() ? 0 : rate);
  },
  "office hours": (rate, draws) => {
    const noise = wander(draws, 0.3, 300_000);
    return (atMs) => plain(rate * noise() * ((atMs + DAY_MS / 6) % DAY_MS < DAY_MS * 0.4 ? 2 : 0.05));
  },
  "cron pulses": (rate) => (atMs) => plain(rate * (atMs % 300_000 < 20_000 ? 10 : 0.35)),
  "wild swings": (rate, draws) => {
    const day = daily(draws);
    const noise = wander(draws, 1, 120_000);
    return (atMs) => plain(rate * day(atMs) * noise());
  },
  "crawler visits": (rate, draws) => {
    const day = daily(draws);
    let untilMs = 0;
    return (atMs) => {
      if (draws.uniform() < POLL_MS / 7_200_000) untilMs = atMs + 10_000 + 35_000 * draws.uniform();
      const callsPerSecond = rate * day(atMs);
      return { callsPerSecond, uniquePerSecond: atMs < untilMs ? 2 * callsPerSecond : 0 };
    };
  },
  "drifting key mix": (rate, draws) => {
    const day = daily(draws);
    const mix = daily(draws);
    return (atMs) => {
      const total = rate * day(atMs);
      const unique = 0.15 * mix(atMs);
      return { callsPerSecond: total * (1 - unique), uniquePerSecond: total * unique };
    };
  },
} satisfies Record<string, Pattern>;

/** The detector has never been adjusted to these. Whoever does so moves them up and writes new ones. */
export const HELD_OUT_PATTERNS = {
  "step changes": (rate, draws) => {
    let level = 1;
    return () => {
      if (draws.uniform() < POLL_MS / 7_200_000) level = 10 ** (2 * draws.uniform() - 1.3);
      return plain(rate * level);
    };
  },
  "flash sales": (rate, draws) => {
    const day = daily(draws);
    let surge = 0;
    return (atMs) => {
      surge = draws.uniform() < POLL_MS / 14_400_000 ? 20 : surge * Math.exp(-POLL_MS / 600_000);
      return plain(rate * (day(atMs) + surge));
    };
  },
  "on and off": (rate, draws) => {
    const working = spells(draws, 240_000, 60_000);
    return () => plain(working() ? 5 * rate : 0);
  },
  "heavy tails": (rate, draws) => () => plain((rate / 3) * Math.min(300, (1 - draws.uniform()) ** (-1 / 1.5))),
} satisfies Record<string, Pattern>;

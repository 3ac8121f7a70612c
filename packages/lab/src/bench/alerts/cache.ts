import type { Draws } from "./draws.ts";

export const POLL_MS = 5000;
const POLL_S = POLL_MS / 1000;

/** Equally popular keys, and the share of the calls that goes to them. */
export interface KeyClass {
  keys: number;
  share: number;
}

export interface Load {
  callsPerSecond: number;
  /** Calls on top of those, each for a key that is never asked for again. */
  uniquePerSecond: number;
}

/** Runs one poll interval of traffic through a cache. */
export type SimulatedCache = (load: Load) => { calls: number; hits: number };

/** Every call and every entry, one at a time. */
export function exactCache(classes: readonly KeyClass[], ttlMs: number, draws: Draws): SimulatedCache {
  const groups = classes.map((each) => ({ ...each, expiries: new Float64Array(each.keys) }));
  let startS = 0;
  return ({ callsPerSecond, uniquePerSecond }: Load) => {
    let calls = draws.poisson(uniquePerSecond * POLL_S);
    let hits = 0;
    for (const { keys, share, expiries } of groups) {
      const gapS = (): number => -Math.log(1 - draws.uniform()) / (callsPerSecond * share);
      for (let atS = startS + gapS(); atS < startS + POLL_S; atS += gapS()) {
        const key = Math.floor(draws.uniform() * keys);
        calls++;
        if ((expiries[key] ?? 0) > atS) hits++;
        else expiries[key] = atS + ttlMs / 1000;
      }
    }
    startS += POLL_S;
    return { calls, hits };
  };
}

/**
 * The same cache with the entries of each poll expiring as one cohort, so that its cost does not grow with the
 * traffic. The TTL is a multiple of the poll interval.
 */
export function cohortCache(classes: readonly KeyClass[], ttlMs: number, draws: Draws): SimulatedCache {
  const polls = ttlMs / POLL_MS;
  const groups = classes.map(({ keys, share }) => ({ keys, share, live: 0, stored: new Int32Array(polls) }));
  let slot = 0;
  return ({ callsPerSecond, uniquePerSecond }: Load) => {
    let misses = uniquePerSecond > 0 ? draws.poisson(uniquePerSecond * POLL_S) : 0;
    let meanHits = 0;
    for (const group of groups) {
      const perKey = (callsPerSecond * group.share * POLL_S) / group.keys;
      const expiring = group.stored[slot] ?? 0;
      group.stored[slot] = 0;
      if (perKey === 0) {
        group.live -= expiring;
        continue;
      }
      // The chance of a call for a key that is absent all through the poll, and for one that expires during it.
      const absentChance = -Math.expm1(-perKey);
      const expiringChance = 1 - absentChance / perKey;
      const fresh = draws.binomial(group.keys - group.live, absentChance);
      const renewed = draws.binomial(expiring, expiringChance);
      meanHits +=
        perKey * (group.live - expiring / 2) +
        fresh * (perKey / absentChance - 1) +
        renewed * (perKey / 2 / expiringChance - 1);
      group.stored[slot] = fresh + renewed;
      group.live += fresh + renewed - expiring;
      misses += fresh + renewed;
    }
    slot = (slot + 1) % polls;
    const hits = draws.poisson(Math.max(0, meanHits));
    return { calls: hits + misses, hits };
  };
}

/** How the calls spread over keys, in relative numbers of keys. */
export const KEY_MIXES = {
  even: [{ keys: 1, share: 1 }],
  skewed: [
    { keys: 1, share: 0.8 },
    { keys: 20, share: 0.2 },
  ],
  "long tail": [
    { keys: 1, share: 0.6 },
    { keys: 10, share: 0.3 },
    { keys: 300, share: 0.1 },
  ],
} satisfies Record<string, KeyClass[]>;

export function steadyRatio(classes: readonly KeyClass[], callsPerSecond: number, ttlMs: number): number {
  const callsPerTtl = (callsPerSecond * ttlMs) / 1000;
  return classes.reduce((sum, { keys, share }) => sum + share / (1 + keys / (callsPerTtl * share)), 0);
}

/** The mix with as many keys as give `ratio` under steady traffic, or with the fewest if even those give less. */
export function keysFor(mix: readonly KeyClass[], ratio: number, callsPerSecond: number, ttlMs: number): KeyClass[] {
  for (let scale = 0.001; ; scale *= 1.01) {
    const classes = mix.map(({ keys, share }) => ({ keys: Math.ceil(keys * scale), share }));
    if (steadyRatio(classes, callsPerSecond, ttlMs) <= ratio) return classes;
  }
}

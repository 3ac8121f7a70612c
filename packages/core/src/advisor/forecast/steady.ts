import { coveredMs } from "../sample.ts";
import { clamp, type Observation, type Outcome } from "./observation.ts";
import { fitRates, type KeyHistory, type RateShare } from "./rates.ts";
import type { Lifetime } from "./replay.ts";
import { fetchedShare } from "./steady-key.ts";

/** What any cache would do if each key were called at random, at a rate of its own. */
export interface SteadyModel {
  outcomeOf(lifetime: Lifetime): Outcome;
  /** The share of the calls that the filter answered and steady rates do not explain. They count as hits. */
  inBursts: number;
}

/** Calls in one refresh period, from which a key counts as always cached. */
const SATURATED = 3;
const MIN_SCALE = 0.01;
const MIN_SATURATED_SHARE = 0.001;
const ROUNDS = 6;

/** For each execution. */
const hitsOf = (perMs: number, filter: Lifetime): number => 1 / fetchedShare(perMs, filter) - 1;

/** After each execution the filter hides that key's calls for a time, on the one proxy that made it. */
function historiesOf({ calls, entries, spans, shares, filter }: Observation): KeyHistory[] {
  const proxies = 1 / shares.reduce((sum, share) => sum + share ** 2, 0);
  const fromMs = spans[0]?.fromMs ?? 0;
  const toMs = spans.at(-1)?.toMs ?? 0;
  const sampledMs = coveredMs(spans);
  const coverage = sampledMs / (toMs - fromMs);
  const counts = new Uint32Array(entries);
  const [firstMs, lastMs] = [new Float64Array(entries), new Float64Array(entries)];
  for (const { atMs, entry } of calls) {
    if (!counts[entry]) firstMs[entry] = atMs;
    counts[entry] = (counts[entry] ?? 0) + 1;
    lastMs[entry] = atMs;
  }

  function historyOf(executions: number, entry: number): KeyHistory {
    function exposedMsIf(hiddenMs: number): number {
      const before = Math.min(hiddenMs, (firstMs[entry] ?? 0) - fromMs);
      const after = Math.min(hiddenMs, toMs - (lastMs[entry] ?? 0));
      const hidden = (executions - 1) * hiddenMs + (before + after) * coverage;
      // Entries on other proxies, gaps and early evictions leave half of one period in doubt.
      return Math.max(sampledMs - hidden / proxies, hiddenMs / 2);
    }
    let exposedMs = exposedMsIf(filter.refreshMs);
    // Purges shorten the hidden time by an amount that depends on the rate, which depends on that time.
    for (let round = 0; round < ROUNDS && executions > 1 && filter.purgeMs < Infinity; round++) {
      const perMs = (executions - 1) / exposedMs / proxies;
      exposedMs = Math.sqrt(exposedMs * exposedMsIf(hitsOf(perMs, filter) / perMs));
    }
    return { executions, exposedMs };
  }
  return [...counts].flatMap((executions, entry) => (executions > 0 ? historyOf(executions, entry) : []));
}

/**
 * The rates that each proxy sees. A key that is fetched again as soon as it may be shows little of its rate, so those
 * keys are given the calls that the others leave unaccounted for. Calls may also be left over because of bursts.
 */
function ratesOf(observation: Observation): { rates: RateShare[]; inBursts: number } {
  const { filter, shares } = observation;
  const fitted = fitRates(historiesOf(observation)).flatMap(({ perMs, share }) =>
    shares.map((proxy) => ({ perMs: perMs * proxy, share: share * proxy })),
  );
  const hiddenBy = (rates: RateShare[]): number =>
    rates.reduce((sum, { perMs, share }) => sum + share * hitsOf(perMs, filter), 0);
  const isSaturated = ({ perMs }: RateShare): boolean => perMs * filter.refreshMs >= SATURATED;
  const saturated = fitted.filter(isSaturated);
  const saturatedShare = saturated.reduce((sum, { share }) => sum + share, 0);
  const leftOver = 1 / filter.passed - 1 - hiddenBy(fitted);
  const scaled = (scale: number): RateShare[] => saturated.map((rate) => ({ ...rate, perMs: rate.perMs * scale }));
  const wanted = leftOver + hiddenBy(saturated);
  let scale = 1;
  for (let round = 0; round < ROUNDS && saturatedShare >= MIN_SATURATED_SHARE; round++) {
    scale = Math.max(MIN_SCALE, (scale * wanted) / hiddenBy(scaled(scale)));
  }
  return {
    rates: [...fitted.filter((rate) => !isSaturated(rate)), ...scaled(scale)],
    inBursts: clamp(leftOver * filter.passed) * (1 - saturatedShare),
  };
}

export function fitSteady(observation: Observation): SteadyModel {
  const { filter } = observation;
  const { rates, inBursts } = ratesOf(observation);
  const keys = rates.map(({ perMs, share }) => ({
    perMs,
    calls: (filter.passed * share) / fetchedShare(perMs, filter),
  }));
  function outcomeOf(lifetime: Lifetime): Outcome {
    let executions = 0;
    let misses = 0;
    for (const { perMs, calls } of keys) {
      const fetches = calls * fetchedShare(perMs, lifetime);
      executions += fetches;
      // A fetch is a miss if no call came between the age of refresh and the TTL.
      misses += fetches * Math.exp(-perMs * (lifetime.ttlMs - lifetime.refreshMs));
    }
    return { misses: clamp(misses), executions: clamp(executions) };
  }
  return { outcomeOf, inBursts };
}

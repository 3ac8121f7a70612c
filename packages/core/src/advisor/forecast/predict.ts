import { coveredMs, type Span } from "../sample.ts";
import { CURVE_TTLS_MS, type CurvePoint } from "./curve.ts";
import { fitRates, type KeyHistory, type RateShare } from "./rates.ts";
import { type Call, type Lifetime, replay, TTLS_PER_SPAN } from "./replay.ts";

export interface Observation {
  /** The executions within `spans`, oldest first. `entry` tells apart whatever the cache would and the sample can. */
  calls: readonly Call[];
  entries: number;
  spans: readonly Span[];
  /** Each proxy's share of the calls, where the sample cannot tell the proxies apart. Otherwise `[1]`. */
  shares: readonly number[];
  /** The age at which a hit refreshes its entry, as a share of the TTL. 1 without refresh. */
  refreshAt: number;
}

/** A cache that the sampled executions came through. */
export interface Filter extends Lifetime {
  /** Executions for each call. */
  passed: number;
}

export interface Prediction {
  curve: CurvePoint[];
  /** Set when keys do not come at steady rates: the longest TTL that could be replayed. */
  burstyUpToMs: number | null;
}

/** Shares of the calls. */
interface Outcome {
  misses: number;
  executions: number;
}

type Model = ((ttlMs: number) => Outcome) & { inBursts: number };
type Passage = Pick<Filter, "refreshMs" | "passed">;

/** Calls for each execution, from which a key counts as always cached. */
const SATURATED = 3;
const MIN_SCALE = 0.01;
const MIN_SATURATED_SHARE = 0.001;

const clamp = (share: number): number => Math.min(1, Math.max(0, share));
const lifetimeOf = (ttlMs: number, { refreshAt }: Observation): Lifetime => ({ ttlMs, refreshMs: ttlMs * refreshAt });

/** After each execution a cache hides that key's calls for `hiddenMs`, on the one proxy that made it. */
function historiesOf({ calls, spans, shares }: Observation, hiddenMs: number): KeyHistory[] {
  const proxies = 1 / shares.reduce((sum, share) => sum + share ** 2, 0);
  const fromMs = spans[0]?.fromMs ?? 0;
  const toMs = spans.at(-1)?.toMs ?? 0;
  const sampledMs = coveredMs(spans);
  const coverage = sampledMs / (toMs - fromMs);
  // Entries on other proxies, gaps and early evictions leave this much in doubt.
  const doubtMs = hiddenMs / 2;
  return [...Map.groupBy(calls, ({ entry }) => entry).values()].map((own) => {
    const before = Math.min(hiddenMs, (own[0]?.atMs ?? 0) - fromMs);
    const after = Math.min(hiddenMs, toMs - (own.at(-1)?.atMs ?? 0));
    const hidden = (own.length - 1) * hiddenMs + (before + after) * coverage;
    return { executions: own.length, exposedMs: Math.max(sampledMs - hidden / proxies, doubtMs) };
  });
}

/**
 * The rates that each proxy sees. A key that is fetched again as soon as it may be shows little of its rate, so those
 * keys are given the calls that the others leave unaccounted for. Calls may also be left over because of bursts.
 */
function ratesOf(observation: Observation, { refreshMs, passed }: Passage): { rates: RateShare[]; inBursts: number } {
  const fitted = fitRates(historiesOf(observation, refreshMs)).flatMap(({ perMs, share }) =>
    observation.shares.map((proxy) => ({ perMs: perMs * proxy, share: share * proxy })),
  );
  const hiddenBy = (rates: RateShare[]): number =>
    rates.reduce((sum, { perMs, share }) => sum + share * perMs * refreshMs, 0);
  const isSaturated = ({ perMs }: RateShare): boolean => perMs * refreshMs >= SATURATED;
  const saturated = fitted.filter(isSaturated);
  const saturatedShare = saturated.reduce((sum, { share }) => sum + share, 0);
  const leftOver = 1 / passed - 1 - hiddenBy(fitted);
  const scale = saturatedShare < MIN_SATURATED_SHARE ? 1 : Math.max(MIN_SCALE, 1 + leftOver / hiddenBy(saturated));
  return {
    rates: fitted.map((rate) => (isSaturated(rate) ? { ...rate, perMs: rate.perMs * scale } : rate)),
    inBursts: clamp(leftOver * passed) * (1 - saturatedShare),
  };
}

/**
 * A key that a proxy is asked for at random at rate r is fetched once in every 1 + rR calls, where R is the age at
 * which it is refreshed. That fetch is a miss if no call came between R and the TTL.
 */
function steadyModel(observation: Observation, filter: Passage): Model {
  const { rates, inBursts } = ratesOf(observation, filter);
  function model(ttlMs: number): Outcome {
    const { refreshMs } = lifetimeOf(ttlMs, observation);
    let executions = 0;
    let misses = 0;
    for (const { perMs, share } of rates) {
      const fetches = (filter.passed * share * (1 + perMs * filter.refreshMs)) / (1 + perMs * refreshMs);
      executions += fetches;
      misses += fetches * Math.exp(-perMs * (ttlMs - refreshMs));
    }
    return { misses: clamp(misses), executions: clamp(executions) };
  }
  return Object.assign(model, { inBursts });
}

/** Deals the calls out to the proxies, the same way each time. */
function dealt(observation: Observation): Observation {
  const { calls, entries, shares } = observation;
  let state = 1;
  function drawProxy(): number {
    state = (state * 48_271) % 2_147_483_647;
    let rest = state / 2_147_483_647;
    let proxy = 0;
    while (proxy < shares.length - 1 && rest >= (shares[proxy] ?? 0)) rest -= shares[proxy++] ?? 0;
    return proxy;
  }
  const own = calls.map(({ atMs, entry }) => ({ atMs, entry: entry * shares.length + drawProxy() }));
  return { ...observation, calls: own, entries: entries * shares.length, shares: [1] };
}

/** The range holds the estimate, the `others` and a margin, which grows past what the sample spans. */
function pointOf(
  ttlMs: number,
  estimate: Outcome,
  others: readonly number[],
  margin: number,
  sampledMs: number,
): CurvePoint {
  const hitRatio = 1 - estimate.misses;
  const reach = Math.max(1, ttlMs / sampledMs);
  return {
    ttlMs,
    hitRatio,
    low: clamp(Math.min(hitRatio, ...others) - margin * (1 + Math.log(reach))),
    high: clamp(Math.max(hitRatio, ...others) + margin * Math.sqrt(reach)),
    saved: 1 - estimate.executions,
  };
}

/** A longer TTL never hits less, whatever the noise of a replay says. */
function rising(curve: readonly CurvePoint[]): CurvePoint[] {
  const most = { hitRatio: 0, low: 0, high: 0, saved: 0 };
  return curve.map((point) => {
    for (const field of ["hitRatio", "low", "high", "saved"] as const)
      most[field] = Math.max(most[field], point[field]);
    return { ...most, ttlMs: point.ttlMs };
  });
}

const marginOf = (draws: number): number => 0.01 + 1 / Math.sqrt(draws);

/** The forecast for a query whose every call reached the database. */
export function predictUncached(observation: Observation): Prediction {
  const sampledMs = coveredMs(observation.spans);
  const steady = steadyModel(observation, { refreshMs: 0, passed: 1 });
  const spread = dealt(observation);
  const replays = CURVE_TTLS_MS.flatMap((ttlMs) => {
    // The tolerance lets a minute of traffic, from its first call to its last, speak for 20 s.
    const spans = observation.spans.filter(({ fromMs, toMs }) => toMs - fromMs >= ttlMs * TTLS_PER_SPAN * 0.9);
    if (coveredMs(spans) < sampledMs / 2) return [];
    const lifetime = lifetimeOf(ttlMs, observation);
    const { calls, misses, executions } = replay(spread.calls, spread.entries, spans, lifetime);
    if (calls === 0) return [];
    const outcome = { misses: misses / calls, executions: executions.length / calls };
    return [
      { ...lifetime, ...outcome, spans, fetched: executions, gap: Math.abs(outcome.misses - steady(ttlMs).misses) },
    ];
  });
  const margin = marginOf(observation.calls.length);
  const longest = replays.at(-1);
  if (!longest || replays.every(({ gap }) => gap <= margin + 0.01)) {
    // Where even a second cannot be replayed, bursts could not have shown, and they only add hits.
    const blind = (longest?.ttlMs ?? 0) < 1000;
    const curve = CURVE_TTLS_MS.map((ttlMs) => {
      const replayed = replays.filter((each) => each.ttlMs === ttlMs).map(({ misses }) => 1 - misses);
      return pointOf(ttlMs, steady(ttlMs), replayed, blind ? margin * 2 : margin, sampledMs);
    });
    return { curve: rising(curve), burstyUpToMs: null };
  }

  // What gets past a cache that has absorbed the bursts comes at steadier rates, and speaks for longer TTLs.
  const warm = longest.spans.map(({ fromMs, toMs }) => ({ fromMs: fromMs + longest.ttlMs, toMs }));
  const beyond = steadyModel(
    { ...spread, calls: longest.fetched, spans: warm },
    { refreshMs: longest.refreshMs, passed: longest.executions },
  );
  const burstMargin = marginOf(Math.max(longest.fetched.length, observation.calls.length / 4));
  const curve = CURVE_TTLS_MS.map((ttlMs) => {
    const replayed = replays.find((each) => each.ttlMs === ttlMs);
    if (replayed) return pointOf(ttlMs, replayed, [], burstMargin, sampledMs);
    const estimate = beyond(ttlMs);
    const others = [1 - longest.misses, 1 - steady(ttlMs).misses, 1 - estimate.misses + longest.gap];
    return pointOf(ttlMs, estimate, others, burstMargin, sampledMs);
  });
  return { curve: rising(curve), burstyUpToMs: longest.ttlMs };
}

/** The forecast of other TTLs for a query that is cached, from the executions that got past its cache. */
export function predictCached(observation: Observation, filter: Filter): Prediction {
  const sampledMs = coveredMs(observation.spans);
  const model = steadyModel(observation, filter);
  const whole = observation.spans.some(({ fromMs, toMs }) => toMs - fromMs >= filter.ttlMs);
  const margin = marginOf(observation.calls.length / filter.passed) * (whole ? 1 : 2);
  const curve = CURVE_TTLS_MS.map((ttlMs) => {
    const estimate = model(ttlMs);
    const shortfall = clamp(1 - ttlMs / filter.ttlMs);
    const inferred = Math.abs(estimate.misses - model(filter.ttlMs).misses);
    // The cache hides how long bursts last, so a shorter TTL may lose their hits.
    const others = [1 - estimate.misses - model.inBursts * shortfall];
    return pointOf(ttlMs, estimate, others, margin + inferred * 0.15, sampledMs);
  });
  return { curve: rising(curve), burstyUpToMs: null };
}

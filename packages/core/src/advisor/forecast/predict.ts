import type { Period } from "../../history/period.ts";
import { coveredMs } from "../sample.ts";
import { CURVE_TTLS_MS, type CurvePoint, pointAt } from "./curve.ts";
import { fixedDraws } from "./draws.ts";
import { clamp, type Observation, type Outcome } from "./observation.ts";
import { type Call, type Lifetime, replay, TTLS_PER_SPAN } from "./replay.ts";
import { fitSteady, type SteadyModel } from "./steady.ts";

/** How the proxies would treat a cache of any TTL. */
export interface Proxies {
  /** The age at which a hit refreshes its entry, as a share of the TTL. 1 without refresh. */
  refreshAt: number;
  /** The time between purges, were this share of the calls stored. `null` for an engine whose purges do no harm. */
  purgeMsAt: ((ttlMs: number, stored: number) => number) | null;
}

export interface Prediction {
  /** With the share of the calls that purges turn from hits to misses, which the figures allow for. */
  curve: (CurvePoint & { purged: number })[];
  /** Set when keys do not come at steady rates: the longest TTL that could be replayed. */
  burstyUpToMs: number | null;
  /** The filter answers bursts of a length that it hides, on which shorter TTLs depend. */
  hidesBursts: boolean;
}

/** An outcome where nothing is purged. */
interface Estimate extends Outcome {
  /** Other shares of misses that the evidence allows. */
  others: number[];
  margin: number;
  /** The misses that purges would add. */
  lossAt(purgeMs: number): number;
}

interface Replayed extends Outcome, Lifetime {
  spans: Period[];
  fetched: Call[];
  /** How far the steady model is from it. */
  gap: number;
}

/** Purges cost most when they come about this often, in TTLs. */
const WORST_PURGE = 0.4;

/** The share of the calls from which bursts behind a filter are more than noise. */
const MIN_IN_BURSTS = 0.05;

const marginOf = (draws: number): number => 0.01 + 1 / Math.sqrt(draws);

function lossBy(model: SteadyModel, lifetime: Lifetime): Estimate["lossAt"] {
  return (purgeMs) => model.outcomeOf({ ...lifetime, purgeMs }).misses - model.outcomeOf(lifetime).misses;
}

/** Deals the executions out to the proxies. One that holds the key already is passed over while another does not. */
function dealt(observation: Observation): Observation {
  const { calls, entries, shares, filter } = observation;
  if (shares.length === 1) return observation;
  const draw = fixedDraws();
  const fetchedAtMs = new Float64Array(entries * shares.length).fill(-Infinity);
  function drawProxy(): number {
    let rest = draw();
    let proxy = 0;
    while (proxy < shares.length - 1 && rest >= (shares[proxy] ?? 0)) rest -= shares[proxy++] ?? 0;
    return proxy;
  }
  const own = calls.map(({ atMs, entry: key }) => {
    let entry = key * shares.length + drawProxy();
    for (let tries = 3 * shares.length; tries > 0 && atMs - (fetchedAtMs[entry] ?? 0) < filter.refreshMs; tries--) {
      entry = key * shares.length + drawProxy();
    }
    fetchedAtMs[entry] = atMs;
    return { atMs, entry };
  });
  return { ...observation, calls: own, entries: fetchedAtMs.length, shares: [1] };
}

/** `null` for a TTL that the sample is too short for, or that is too near the filter's. */
function replayOf(spread: Observation, lifetime: Lifetime, steady: SteadyModel): Replayed | null {
  const { filter } = spread;
  // The tolerance lets a minute of traffic, from its first call to its last, speak for 20 s.
  const spans = spread.spans.filter(({ fromMs, toMs }) => toMs - fromMs >= lifetime.ttlMs * TTLS_PER_SPAN * 0.9);
  if (lifetime.ttlMs < 2 * filter.ttlMs || coveredMs(spans) < coveredMs(spread.spans) / 2) return null;
  // The first call after an entry expires may be one that the filter hid, so the replay would fetch this much late.
  const lateMs = ((1 - filter.passed) * filter.refreshMs) / 2;
  const shortened = { ...lifetime, ttlMs: lifetime.ttlMs - lateMs, refreshMs: lifetime.refreshMs - lateMs };
  const { calls, misses, executions } = replay(spread.calls, spread.entries, spans, shortened);
  if (calls === 0) return null;
  const outcome = { misses: (filter.passed * misses) / calls, executions: (filter.passed * executions.length) / calls };
  const gap = Math.abs(outcome.misses - steady.outcomeOf(lifetime).misses);
  return { ...lifetime, ...outcome, spans, fetched: executions, gap };
}

function estimatorOf(
  observation: Observation,
  lifetimes: readonly Lifetime[],
): Omit<Prediction, "curve"> & { estimate(lifetime: Lifetime): Estimate } {
  const { filter, spans, earlier } = observation;
  const steady = fitSteady(observation);
  const spread = dealt(observation);
  const replays = lifetimes.flatMap((lifetime) => replayOf(spread, lifetime, steady) ?? []);
  const replayedAt = (ttlMs: number): Replayed | undefined => replays.find((each) => each.ttlMs === ttlMs);
  const calls = observation.calls.length / filter.passed;
  const longest = replays.at(-1);
  // Bursts cannot show in stretches shorter than the filter's TTL, or too short to replay a second.
  const blind = !spans.some(({ fromMs, toMs }) => toMs - fromMs >= Math.max(filter.ttlMs, 1000 * TTLS_PER_SPAN));

  const hidesBursts = steady.inBursts >= MIN_IN_BURSTS;

  function steadily(lifetime: Lifetime): Estimate {
    const { ttlMs } = lifetime;
    const { misses, executions } = steady.outcomeOf(lifetime);
    const inferred = filter.ttlMs > 0 ? Math.abs(executions - filter.passed) : 0;
    const margin = marginOf(calls) * (blind ? 2 : 1) + inferred * 0.1;
    const lossAt = lossBy(steady, lifetime);
    if (ttlMs >= filter.ttlMs)
      return { misses, executions, others: [replayedAt(ttlMs)?.misses ?? misses], margin, lossAt };
    if (hidesBursts && earlier) {
      const [then, anchor] = [pointAt(earlier, ttlMs), pointAt(earlier, filter.ttlMs)];
      const now = steady.outcomeOf({ ...filter, purgeMs: Infinity });
      const missesFor = (hitRatio: number): number => 1 - ((1 - now.misses) * hitRatio) / anchor.hitRatio;
      const others = [missesFor(then.low), missesFor(then.high)];
      const fetches = 1 - ((1 - now.executions) * then.saved) / anchor.saved;
      return { misses: missesFor(then.hitRatio), executions: fetches, others, margin, lossAt };
    }
    // Half of the hits in doubt are given up, or a suggestion would swing to a short TTL and back.
    const inDoubt = steady.inBursts * (1 - ttlMs / filter.ttlMs);
    const lost = hidesBursts ? inDoubt / 2 : 0;
    return { misses: misses + lost, executions: executions + lost, others: [misses, misses + inDoubt], margin, lossAt };
  }
  if (!longest || replays.every(({ gap }) => gap <= marginOf(calls) + 0.01)) {
    return { estimate: steadily, burstyUpToMs: null, hidesBursts };
  }

  // What gets past a cache that has absorbed the bursts comes at steadier rates, and speaks for longer TTLs.
  const warm = longest.spans.map(({ fromMs, toMs }) => ({ fromMs: fromMs + longest.ttlMs, toMs }));
  const beyond = fitSteady({
    ...spread,
    calls: longest.fetched,
    spans: warm,
    filter: { ...longest, passed: longest.executions },
  });
  const margin = marginOf(Math.max(longest.fetched.length, calls / 4));
  function estimate(lifetime: Lifetime): Estimate {
    const replayed = replayedAt(lifetime.ttlMs);
    if (replayed) {
      const replayedLossAt = (purgeMs: number): number =>
        Math.max(0, (replayOf(spread, { ...lifetime, purgeMs }, steady)?.misses ?? 0) - replayed.misses);
      // Purges cause misses among calls that a filter hides.
      return { ...replayed, others: [], margin, lossAt: filter.ttlMs > 0 ? lossBy(steady, lifetime) : replayedLossAt };
    }
    if (!longest || lifetime.ttlMs < longest.ttlMs) return steadily(lifetime);
    const outcome = beyond.outcomeOf(lifetime);
    const others = [longest.misses, steady.outcomeOf(lifetime).misses, outcome.misses - longest.gap];
    return { ...outcome, others, margin, lossAt: lossBy(beyond, lifetime) };
  }
  return { estimate, burstyUpToMs: longest.ttlMs, hidesBursts };
}

/** A longer TTL never hits less, whatever the noise of a replay says. */
function rising<Point extends CurvePoint>(curve: readonly Point[]): Point[] {
  const most = { hitRatio: 0, low: 0, high: 0, saved: 0 };
  return curve.map((point) => {
    for (const field of ["hitRatio", "low", "high", "saved"] as const)
      most[field] = Math.max(most[field], point[field]);
    return { ...point, ...most };
  });
}

/** The forecast for every TTL, from the executions that reached the database. */
export function predict(observation: Observation, { refreshAt, purgeMsAt }: Proxies): Prediction {
  const sampledMs = coveredMs(observation.spans);
  const lifetimes = CURVE_TTLS_MS.map((ttlMs) => ({ ttlMs, refreshMs: ttlMs * refreshAt, purgeMs: Infinity }));
  const { estimate, ...bursts } = estimatorOf(observation, lifetimes);
  const curve = lifetimes.map((lifetime) => {
    const { ttlMs } = lifetime;
    const { misses, executions, others, margin, lossAt } = estimate(lifetime);
    const purged = purgeMsAt ? lossAt(purgeMsAt(ttlMs, executions)) : 0;
    // Other caches that are made later can bring the purges on.
    const worst = purgeMsAt ? Math.max(purged, lossAt(ttlMs * WORST_PURGE)) : 0;
    // The margin grows past what the sample spans.
    const reach = Math.max(1, ttlMs / sampledMs);
    return {
      ttlMs,
      hitRatio: clamp(1 - misses - purged),
      low: clamp(1 - Math.max(misses, ...others) - purged - Math.hypot(worst - purged, margin * (1 + Math.log(reach)))),
      high: clamp(1 - Math.min(misses, ...others) - purged + margin * Math.sqrt(reach)),
      saved: clamp(1 - executions - purged),
      purged,
    };
  });
  return { curve: rising(curve), ...bursts };
}

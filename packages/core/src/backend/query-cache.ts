import type { NodeCounters, NodeGauges } from "../history/sample.ts";
import { amount, whole } from "../words.ts";
import { type Finding, MIN_STATEMENTS } from "./finding.ts";

export type QueryCacheVerdict = "helping" | "marginal" | "hurting" | "off" | "unknown";

const POOR_HIT_RATIO = 0.1;
const GOOD_HIT_RATIO = 0.3;
/** The saving is an estimate, so it has to beat the measured wait by this factor. */
const CLEAR_MARGIN = 2;
/** An uncontended lock is timed at about 0.1 µs a select, and a contended one at tens. */
const CONTENDED_US = 5;
/** A miss that does less than this costs about as much as a hit. */
const LOOKUP = { rows: 10, pagesRead: 0.1 };
const SWITCH_OFF = "Consider DEMAND mode, or switch it off and cache in a proxy.";

/** Judges the server's own query cache from a period's summed counters and the latest gauges. */
export function judgeQueryCache(counters: NodeCounters, gauges: NodeGauges): Finding<QueryCacheVerdict> {
  if (gauges.cacheLimitBytes === undefined) {
    return { verdict: "unknown", message: "This server reports no query cache.", evidence: [] };
  }
  if (gauges.cacheLimitBytes === 0) return { verdict: "off", message: "The query cache is off.", evidence: [] };
  const { cacheLookups: selects = 0, cacheStores = 0, cacheEvictions = 0, cacheInvalidations = 0 } = counters;
  if (selects < MIN_STATEMENTS) {
    const message = `Only ${amount(selects)} selects ran in this period, and a verdict takes ${amount(MIN_STATEMENTS)}.`;
    return { verdict: "unknown", message, evidence: [] };
  }

  const hits = Math.min(counters.hits ?? 0, selects);
  const hitRatio = hits / selects;
  const waitedUs = counters.cacheLockWaitUs === undefined ? null : counters.cacheLockWaitUs / selects;
  const savedUs = estimateSavingUs(counters, hits, selects);
  const evidence = [
    `It answered ${amount(100 * hitRatio)}% of ${whole(selects)} selects.`,
    `It stored ${amount(cacheStores)} results; writes dropped ${amount(cacheInvalidations)} and lack of memory ${amount(cacheEvictions)}.`,
    ...(savedUs === null ? [] : [`Its hits saved about ${amount(savedUs)} µs per select.`]),
    waitedUs === null
      ? "Time spent waiting for its lock is not measured, so contention may be hiding here."
      : `Waiting for its lock cost ${amount(waitedUs)} µs per select.`,
  ];
  const contended = waitedUs !== null && waitedUs >= CONTENDED_US;
  const payoff = contended && savedUs !== null ? savedUs / waitedUs : Infinity;
  const remedy =
    cacheEvictions > cacheInvalidations
      ? "Most entries are lost to lack of memory, so a larger cache may help."
      : SWITCH_OFF;

  if (payoff < 1) {
    const message = "Selects wait longer for the cache's lock than its hits save. Switch it off and cache in a proxy.";
    return { verdict: "hurting", message, evidence };
  }
  if (hitRatio < POOR_HIT_RATIO) {
    return { verdict: "hurting", message: `Few selects hit, yet reads and writes pay for it. ${remedy}`, evidence };
  }
  if (contended && missesAreLookups(counters, selects - hits)) {
    const message = `Selects queue for the cache's lock, and are lookups that cost little more without it. ${SWITCH_OFF}`;
    return { verdict: "marginal", message, evidence };
  }
  if (hitRatio < GOOD_HIT_RATIO || payoff < CLEAR_MARGIN) {
    return { verdict: "marginal", message: `The query cache makes little difference. ${remedy}`, evidence };
  }
  return { verdict: "helping", message: "The query cache answers enough selects to pay for itself.", evidence };
}

/** Goes by work and not by time: on a crowded server most of a miss's time is spent waiting for a core. */
function missesAreLookups({ selectRowsExamined, pagesRead = 0 }: NodeCounters, misses: number): boolean {
  if (selectRowsExamined === undefined) return false;
  return selectRowsExamined < LOOKUP.rows * misses && pagesRead < LOOKUP.pagesRead * misses;
}

/** Per select. Takes each hit to have saved what an average miss costs, apart from its wait for the lock. */
function estimateSavingUs(counters: NodeCounters, hits: number, selects: number): number | null {
  const { selectTimeUs: missTimeUs, cacheLockWaitUs = 0 } = counters;
  if (missTimeUs === undefined || hits === selects) return null;
  const missUs = Math.max(0, missTimeUs / (selects - hits) - cacheLockWaitUs / selects);
  return (missUs * hits) / selects;
}

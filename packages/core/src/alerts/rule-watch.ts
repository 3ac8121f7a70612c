import { MINUTE_MS } from "../time/units.ts";
import type { Judgement } from "./alert.ts";
import { type CacheWatch, chartOf, describeCauses, describeLoad, type WatchedCache } from "./cache-watch.ts";
import { describeCondition, FIGURE_NAMES, formatFigure, isRatio, type RuleCondition } from "./rule.ts";

/** A cache's figures over the `spanMs` that end at `atMs`. */
export interface RuleReading {
  atMs: number;
  spanMs: number;
  calls: number | null;
  hitRatio: number | null;
  p95Ms: number | null;
  cpuMsPerCall: number | null;
}

interface Breach {
  sinceMs: number;
  spanMs: number;
  /** In the latest reading that was over the line. */
  value: number;
  callsPerSecond: number;
  firedMs: number | null;
  /** For how long it has been clear of the line. */
  clearMs: number;
}

/** One rule on one cache. Plain JSON. */
export interface RuleWatch {
  /** The figure's moving average, which stands still during a breach, and how much time is behind it. */
  usual: number;
  usualMs: number;
  breach: Breach | null;
}

export const NEW_RULE_WATCH: RuleWatch = { usual: 0, usualMs: 0, breach: null };

const MIN_CALLS_PER_MINUTE = 10;
const USUAL = { minMs: 5 * MINUTE_MS, memoryMs: 60 * MINUTE_MS };
/** A figure must pass back over the line by this much to recover, so that hovering at the line is one alert. */
const MARGIN = { ratioPoints: 0.05, share: 0.1 };
const MIN_CLEAR_MS = 3 * MINUTE_MS;
const MAX_WARM_UP_MS = 10 * MINUTE_MS;

/** Rules pass over readings that begin sooner than this after a cache has changed. */
export function warmUpMs(ttlMs: number): number {
  return Math.min(ttlMs, MAX_WARM_UP_MS);
}

function standing({ metric, threshold }: RuleCondition, watch: RuleWatch, value: number): "over" | "near" | "clear" {
  if (!isRatio(metric)) return value > threshold ? "over" : value > threshold * (1 - MARGIN.share) ? "near" : "clear";
  const relative = metric === "hit-ratio-drop";
  if (relative && watch.usualMs < USUAL.minMs) return "clear";
  const line = relative ? watch.usual * (1 - threshold) : threshold;
  const margin = Math.min(MARGIN.ratioPoints, ((relative ? watch.usual : 1) - line) / 2);
  return value < line ? "over" : value < line + margin ? "near" : "clear";
}

/** A reading without the figure, or with too few calls, changes nothing that has fired. */
export function nextRuleWatch(watch: RuleWatch, rule: RuleCondition, reading: RuleReading): RuleWatch {
  const { atMs, spanMs, calls } = reading;
  const value = isRatio(rule.metric) ? reading.hitRatio : rule.metric === "p95" ? reading.p95Ms : reading.cpuMsPerCall;
  const { breach } = watch;
  const fired = breach?.firedMs ? breach : null;
  if (value === null || calls === null || calls < (MIN_CALLS_PER_MINUTE * spanMs) / MINUTE_MS) {
    return { ...watch, breach: fired };
  }

  const stands = standing(rule, watch, value);
  if (stands === "over") {
    const lasted = (breach?.spanMs ?? 0) + spanMs;
    const firedMs = fired?.firedMs ?? (lasted >= rule.forMs ? atMs : null);
    const sinceMs = breach?.sinceMs ?? atMs - spanMs;
    const callsPerSecond = (calls / spanMs) * 1000;
    return { ...watch, breach: { sinceMs, spanMs: lasted, value, callsPerSecond, firedMs, clearMs: 0 } };
  }
  if (fired) {
    const clearMs = stands === "clear" ? fired.clearMs + spanMs : 0;
    return { ...watch, breach: clearMs >= MIN_CLEAR_MS ? null : { ...fired, clearMs } };
  }
  const usualMs = Math.min(watch.usualMs, USUAL.memoryMs) + spanMs;
  return { usual: watch.usual + ((value - watch.usual) * spanMs) / usualMs, usualMs, breach: null };
}

export function judgeRule(
  { breach, usual, usualMs }: RuleWatch,
  rule: RuleCondition & { id: number; name: string },
  cache: WatchedCache,
  cacheWatch: CacheWatch,
): Judgement {
  if (!breach?.firedMs) return "ok";
  const { metric } = rule;
  const [figure, now] = [FIGURE_NAMES[metric], formatFigure(metric, breach.value)];
  const known = usualMs > 0;
  const drop = { before: usual, after: breach.value, callsPerSecond: breach.callsPerSecond };
  return {
    kind: "rule",
    queryId: cache.queryId,
    nodeId: null,
    ruleId: rule.id,
    sinceMs: breach.sinceMs,
    report: {
      title: known
        ? `${figure} ${isRatio(metric) ? "dropped" : "rose"} from ${formatFigure(metric, usual)} to ${now}`
        : `${figure} is ${now}`,
      recoveredTitle: `${figure} is within its limit again`,
      summary: `This breaks the rule “${rule.name}”: ${describeCondition(rule)}.`,
      cluster: cache.cluster,
      sql: cache.sql,
      causes: isRatio(metric) || cache.findings.length > 0 ? describeCauses(cache) : [],
      extraLoad: known && isRatio(metric) ? describeLoad(drop, cacheWatch.cpuUsPerExecution) : null,
      chart: chartOf(cacheWatch),
    },
  };
}

/** From `atMs` on, the cache was watched with this TTL, or not at all. */
export interface CacheChange {
  atMs: number;
  ttlMs: number | null;
}

export interface Firing {
  sinceMs: number;
  firedMs: number;
  endedMs: number | null;
  value: number;
}

/** When a rule would have fired. Both lists are oldest first. */
export function replayRule(
  rule: RuleCondition,
  readings: readonly RuleReading[],
  changes: readonly CacheChange[],
): Firing[] {
  const firings: Firing[] = [];
  let watch = NEW_RULE_WATCH;
  let current: CacheChange | undefined;
  for (const reading of readings) {
    const change = changes.findLast(({ atMs }) => atMs < reading.atMs);
    if (change !== current) watch = NEW_RULE_WATCH;
    current = change;
    if (change && change.ttlMs !== null && reading.atMs - reading.spanMs >= change.atMs + warmUpMs(change.ttlMs)) {
      watch = nextRuleWatch(watch, rule, reading);
    }
    const { breach } = watch;
    const open = firings.find(({ endedMs }) => endedMs === null);
    if (open && !breach?.firedMs) open.endedMs = reading.atMs;
    if (!open && breach?.firedMs) {
      firings.push({ sinceMs: breach.sinceMs, firedMs: breach.firedMs, endedMs: null, value: breach.value });
    }
  }
  return firings;
}

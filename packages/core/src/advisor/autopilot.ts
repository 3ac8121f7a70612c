import { formatDuration } from "../time/duration.ts";
import { HOUR_MS } from "../time/units.ts";
import { cores, percent } from "../words.ts";
import { pointAt } from "./forecast/curve.ts";
import type { Forecast } from "./forecast/forecast.ts";
import { opportunityOf } from "./ranking.ts";
import type { AutopilotLimits } from "./settings.ts";

export interface Action {
  kind: "create" | "retune" | "retire";
  queryId: number;
  /** `null` for a retirement. */
  ttlMs: number | null;
  reason: string;
  /** A limit demands it, so it does not wait. */
  urgent: boolean;
}

export interface Candidate {
  queryId: number;
  schema: string;
  text: string;
  forecast: Forecast | null;
}

/** A cache that autopilot made and that no person has touched. */
export interface OwnCache extends Candidate {
  ttlMs: number;
  /** The load that it has lately removed. `null` while that cannot be judged, as when a node is down. */
  earnedCores: number | null;
}

/** An action is taken only once it has been called for in every round for this long. */
export const RETHINK_MS = 30 * 60_000;
/** A query whose cache was retired gets no other for this long. */
export const COOL_OFF_MS = 24 * HOUR_MS;
/** The pessimistic end of the forecast must promise this hit ratio. */
const MIN_HIT_RATIO = 0.3;
/** A cache stays until it earns less than this share of what a new one must promise. */
const RETIRE_BELOW = 0.5;
const RETUNE_FACTOR = 2;

function whyBarred({ schema, text }: Candidate, { schemas, deny }: AutopilotLimits): string | null {
  if (schemas.length > 0 && !schemas.includes(schema)) return "its schema is not among those allowed";
  return deny.some((part) => text.toLowerCase().includes(part.toLowerCase())) ? "it is on the deny list" : null;
}

function review(cache: OwnCache, limits: AutopilotLimits): Action | null {
  const { queryId, ttlMs, forecast, earnedCores } = cache;
  const barred = whyBarred(cache, limits);
  if (barred) return { kind: "retire", queryId, ttlMs: null, reason: barred, urgent: true };
  if (ttlMs > limits.maxTtlMs) {
    const reason = `the longest TTL allowed is ${formatDuration(limits.maxTtlMs)}`;
    return { kind: "retune", queryId, ttlMs: limits.maxTtlMs, reason, urgent: true };
  }
  if (earnedCores === null) return null;
  const best = opportunityOf(forecast, limits.maxTtlMs);
  const farOff = best && Math.max(best.ttlMs / ttlMs, ttlMs / best.ttlMs) >= RETUNE_FACTOR;
  if (farOff && forecast?.curve && best.worth >= limits.minCores) {
    const now = percent(pointAt(forecast.curve, ttlMs).hitRatio);
    const reason = `the forecast is ${percent(best.hitRatio)} hits at ${formatDuration(best.ttlMs)}, against ${now} at ${formatDuration(ttlMs)}`;
    return { kind: "retune", queryId, ttlMs: best.ttlMs, reason, urgent: false };
  }
  if (earnedCores >= limits.minCores * RETIRE_BELOW) return null;
  const reason = `it frees ${cores(earnedCores)}, under half of the ${cores(limits.minCores)} that a new cache must`;
  return { kind: "retire", queryId, ttlMs: null, reason, urgent: false };
}

/** `candidates` are the safe queries that have no cache, and that autopilot is free to give one. */
export function planAutopilot(
  own: readonly OwnCache[],
  candidates: readonly Candidate[],
  limits: AutopilotLimits,
): Action[] {
  const actions = new Map(own.map((cache) => [cache.queryId, review(cache, limits)]));
  const allowed = own.filter((cache) => !whyBarred(cache, limits));
  const surplus = allowed.toSorted((a, b) => (b.earnedCores ?? 0) - (a.earnedCores ?? 0)).slice(limits.maxCaches);
  for (const { queryId } of surplus) {
    const reason = `the limit is ${limits.maxCaches} caches, and it earns least`;
    actions.set(queryId, { kind: "retire", queryId, ttlMs: null, reason, urgent: true });
  }
  const creations = candidates
    .flatMap((candidate) => {
      const best = whyBarred(candidate, limits) ? null : opportunityOf(candidate.forecast, limits.maxTtlMs);
      return best && best.worth >= limits.minCores && best.low >= MIN_HIT_RATIO ? [{ ...best, ...candidate }] : [];
    })
    .sort((a, b) => b.worth - a.worth)
    .slice(0, Math.max(0, limits.maxCaches - own.length))
    .map(({ queryId, ttlMs, hitRatio, worth, cpuSavedCores }): Action => {
      const reason = `the forecast is ${percent(hitRatio)} hits, which frees ${cores(worth)}${cpuSavedCores === null ? " of backend time" : ""}`;
      return { kind: "create", queryId, ttlMs, reason, urgent: false };
    });
  return [...actions.values().filter((action) => action !== null), ...creations];
}

/** Since when each action has been called for without a break, by kind and query. */
export type Waiting = ReadonlyMap<string, number>;

export function dueActions(
  plan: readonly Action[],
  previous: Waiting,
  nowMs: number,
  createAfterMs: number,
): { due: Action[]; waiting: Waiting } {
  const waiting = new Map<string, number>();
  const due = plan.filter(({ kind, queryId, urgent }) => {
    const sinceMs = previous.get(`${kind} ${queryId}`) ?? nowMs;
    waiting.set(`${kind} ${queryId}`, sinceMs);
    return urgent || nowMs - sinceMs >= (kind === "create" ? createAfterMs : RETHINK_MS);
  });
  return { due, waiting };
}

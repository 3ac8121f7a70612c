import type { CacheState, CacheWish, NodeCacheState } from "./cache.ts";

/** What a node has done for a cache since the cache last changed. */
export interface Activity {
  hasHit: boolean;
  /** The calls since the last hit, and when the first and the latest of them were seen. */
  missStreak: number;
  missingSinceMs: number | null;
  missedAtMs: number;
}

export const NO_ACTIVITY: Activity = { hasHit: false, missStreak: 0, missingSinceMs: null, missedAtMs: 0 };

/** This many calls over this long, with no hit, mean that a cache is not serving. */
const STREAK_CALLS = 20;
const STREAK_MS = 15_000;

export function nextActivity(previous: Activity, seen: { calls: number; hits: number }, nowMs: number): Activity {
  if (seen.hits > 0) return { ...NO_ACTIVITY, hasHit: true };
  if (seen.calls === 0) return previous;
  return {
    hasHit: previous.hasHit,
    missStreak: previous.missStreak + seen.calls,
    missingSinceMs: previous.missingSinceMs ?? nowMs,
    missedAtMs: nowMs,
  };
}

export function servingState(activity: Activity): "warming" | "serving" | "not-serving" {
  const { hasHit, missStreak, missingSinceMs, missedAtMs } = activity;
  if (missStreak >= STREAK_CALLS && missedAtMs - (missingSinceMs ?? missedAtMs) >= STREAK_MS) return "not-serving";
  return hasHit ? "serving" : "warming";
}

/** The states of a cache, or of its part on one node, in which the rule is where it should be. */
export const IN_PLACE: readonly (CacheState | NodeCacheState["state"])[] = ["serving", "not-serving", "warming"];
const UNDER_WAY: readonly NodeCacheState["state"][] = ["applying", "building"];

/** `nodes` are those that should hold the cache or still do. */
export function cacheState(wanted: CacheWish, nodes: readonly Pick<NodeCacheState, "state">[]): CacheState {
  const states = nodes.map(({ state }) => state);
  if (states.some((state) => UNDER_WAY.includes(state))) return "applying";
  if (wanted !== "on") {
    if (states.length > 0) return "partial";
    return wanted === "withdrawn" ? "failed" : wanted;
  }
  const inPlace = states.filter((state) => IN_PLACE.includes(state));
  if (inPlace.length === 0) return "failed";
  if (inPlace.length < states.length) return "partial";
  if (inPlace.includes("serving")) return "serving";
  return inPlace.includes("not-serving") ? "not-serving" : "warming";
}

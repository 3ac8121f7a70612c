import { heldRules, type PlanInput, planCache } from "@cachedeck/core/caches/plan";
import type { ObservedRule } from "@cachedeck/core/caches/rule";
import type { Problem } from "@cachedeck/core/fleet/node";
import type { Standing } from "./placements.ts";

export interface Hindrances {
  /** The cache should be here, but the node is unsafe for any. */
  hazard: Problem | null;
  blocked: Problem | null;
  failure: Problem | null;
}

/** How a cache stands on a node, judged from what the node holds after the attempt to change it. */
export function standingOf(
  input: PlanInput,
  observed: readonly ObservedRule[],
  { hazard, blocked, failure }: Hindrances,
): Standing | null {
  const { revision } = input;
  const rules = heldRules(input.cacheId, observed);
  const { changes, drift } = planCache(input, observed);
  if (drift !== null) {
    const fix = "Repair it to put the cache back, or accept it to leave this node as it is.";
    // What was confirmed before the edit stays on record, or the edit would pass for confirmed next time.
    return {
      state: "drift",
      revision,
      rules: input.confirmed?.rules ?? [],
      problem: { code: "drift", message: drift, fix },
    };
  }
  if (changes.length > 0) {
    if (failure) return { state: "failed", revision, rules, problem: failure };
    if (!blocked) return { state: "applying", revision, rules, problem: null };
    return {
      state: "blocked",
      revision,
      rules,
      problem: { code: blocked.code, message: blocked.message, fix: blocked.fix },
    };
  }
  if (hazard) return { state: "withdrawn", revision, rules, problem: hazard };
  if (rules.length === 0) return null;
  return {
    state: rules.some(({ status }) => status === "building") ? "building" : "live",
    revision,
    rules,
    problem: null,
  };
}

import type { VariantKey } from "../fleet/poll.ts";
import type { PlacementState } from "./cache.ts";
import type { CacheRule, ObservedRule, RuleChange } from "./rule.ts";

/** One cache on one node: what is wanted there, and what was last confirmed. */
export interface PlanInput {
  cacheId: number;
  revision: number;
  /** Empty when the node should not hold the cache. */
  rules: CacheRule[];
  /** Someone else's rules that a person asked this cache to take over. */
  adoptRefs: string[];
  /** `null` unless it was confirmed on this run of the node: what a restart loses or changes is not drift. */
  confirmed: { state: PlacementState; revision: number; rules: ObservedRule[] } | null;
}

export type Plan = { changes: RuleChange[]; drift: null } | { changes: []; drift: string };

export function coversSame(observed: ObservedRule, rule: VariantKey | ObservedRule): boolean {
  // An engine whose digest already depends on the schema does not report the schema.
  const sameSchema = observed.schema === null || observed.schema === rule.schema;
  return observed.digest === rule.digest && observed.account === rule.account && sameSchema;
}

function sameSettings(observed: ObservedRule, rule: CacheRule | ObservedRule): boolean {
  if (observed.kind !== rule.kind) return false;
  // With no refresh asked for, whatever the engine does by default is right.
  const sameRefresh = rule.refreshMs === null || observed.refreshMs === rule.refreshMs;
  return rule.kind === "deep" || (observed.ttlMs === rule.ttlMs && sameRefresh);
}

/** The rules that a node holds for a cache. */
export function heldRules(cacheId: number, observed: readonly ObservedRule[]): ObservedRule[] {
  return observed.filter((rule) => rule.cacheId === cacheId && rule.status !== "retired");
}

/** The changes that make a node hold exactly `rules` for the cache, whoever caused the difference. */
export function changesFor(input: Omit<PlanInput, "revision">, observed: readonly ObservedRule[]): RuleChange[] {
  const unclaimed = new Set(heldRules(input.cacheId, observed));
  const adoptRefs = input.confirmed?.rules.length ? [] : input.adoptRefs;
  const adoptable = new Set(
    observed.filter((rule) => rule.cacheId === null && rule.adoptable && adoptRefs.includes(rule.ref)),
  );
  const changes: RuleChange[] = [];
  for (const rule of input.rules) {
    const held = [...unclaimed].find((each) => coversSame(each, rule));
    if (held) {
      unclaimed.delete(held);
      if (held.tampered || !sameSettings(held, rule)) changes.push({ action: "update", ref: held.ref, rule });
      continue;
    }
    // A hand-written rule often names no account. Adopting narrows it to one, and the others get rules of their own.
    const foreign = [...adoptable].find((each) => coversSame({ ...each, account: each.account ?? rule.account }, rule));
    if (foreign) adoptable.delete(foreign);
    changes.push(foreign ? { action: "adopt", ref: foreign.ref, rule } : { action: "create", rule });
  }
  return [...[...unclaimed].map(({ ref }): RuleChange => ({ action: "remove", ref })), ...changes];
}

function driftOf({ cacheId, revision, rules, confirmed }: PlanInput, observed: readonly ObservedRule[]): string | null {
  if (!confirmed) return null;
  const held = heldRules(cacheId, observed);
  const tampered = held.find((rule) => rule.tampered);
  if (tampered) return `Rule ${tampered.ref} was edited by hand. ${tampered.tampered}`;
  // After a change to the cache, a difference may be that very change, applied but not yet recorded.
  if (confirmed.revision !== revision && confirmed.state !== "drift") return null;
  for (const before of confirmed.rules) {
    const wanted = rules.find((rule) => coversSame(before, rule));
    if (!wanted) continue;
    const now = held.find((rule) => coversSame(rule, before));
    if (!now) return `Rule ${before.ref} was deleted or switched off by hand.`;
    if (!sameSettings(now, before) && !sameSettings(now, wanted)) return `Rule ${now.ref} was edited by hand.`;
  }
  return null;
}

/**
 * A hand edit holds the cache as it is on that node until a person decides. Taking rules away still goes ahead,
 * since that is how a cache is paused, removed or withdrawn as unsafe.
 */
export function planCache(input: PlanInput, observed: readonly ObservedRule[]): Plan {
  const changes = changesFor(input, observed);
  const drift = changes.length > 0 && input.rules.length > 0 ? driftOf(input, observed) : null;
  if (drift === null) return { changes, drift };
  // A rule whose account or digest was edited looks unwanted too, so go by what it was when confirmed.
  const stillWanted = (ref: string): boolean =>
    input.confirmed?.rules.some(
      (before) => before.ref === ref && input.rules.some((rule) => coversSame(before, rule)),
    ) ?? false;
  const removals = changes.filter((change) => change.action === "remove" && !stillWanted(change.ref));
  return removals.length > 0 ? { changes: removals, drift: null } : { changes: [], drift };
}

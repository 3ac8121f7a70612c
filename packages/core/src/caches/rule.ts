import type { Problem } from "../fleet/node.ts";
import type { VariantKey } from "../fleet/poll.ts";

/** A `ttl` cache keeps results for a time. A `deep` one is kept current from the binlog. */
export const CACHE_KINDS = ["ttl", "deep"] as const;
export type CacheKind = (typeof CACHE_KINDS)[number];

/** How a proxy's cache behaves. Code outside the engines decides by these, never by the engine's name. */
export interface CacheTraits {
  kinds: CacheKind[];
  minTtlMs: number;
  maxTtlMs: number;
  /** It can refresh an entry in the background before it expires. */
  refreshes: boolean;
  cachesPrepared: boolean;
  /** It serves and stores inside transactions. */
  cachesInTransactions: boolean;
  /** It serves one entry to sessions with different time zones. */
  ignoresSessionSettings: boolean;
  /** It serves one entry to every account. */
  sharesAcrossAccounts: boolean;
  /** Removing a cache only retires it; dropping it for good is a separate, risky step. */
  retires: boolean;
  flushScope: "node" | "cache";
}

/** One variant of one cache, as a node should hold it. */
export interface CacheRule extends VariantKey {
  cacheId: number;
  /** The engine's own text for the variant. */
  text: string;
  kind: CacheKind;
  ttlMs: number;
  refreshMs: number | null;
}

/** A caching rule that a node really holds, ours or someone else's. */
export interface ObservedRule {
  /** The node's handle for it: a rule id or a cache name. */
  ref: string;
  /** `null` unless it carries this installation's mark. */
  cacheId: number | null;
  /** `null` where the rule is not tied to one statement, schema or account. */
  digest: string | null;
  schema: string | null;
  account: string | null;
  /** The statement or pattern that it covers, free of literals. */
  text: string | null;
  kind: CacheKind;
  ttlMs: number;
  refreshMs: number | null;
  /** `building` until a deep cache is ready. `retired` holds no entries and counts as absent. */
  status: "live" | "building" | "retired";
  /** How one of our rules differs from what we wrote, where the engine can tell. */
  tampered: string | null;
  /** Whether an `adopt` change can take it over without changing anything but who looks after it. */
  adoptable: boolean;
}

export type RuleChange =
  | { action: "create"; rule: CacheRule }
  /** Makes our rule equal to `rule` in every respect, which also undoes tampering. */
  | { action: "update"; ref: string; rule: CacheRule }
  /** Replaces someone else's rule with ours. Only ever at a person's request. */
  | { action: "adopt"; ref: string; rule: CacheRule }
  | { action: "remove"; ref: string }
  /** Takes our mark off a rule and leaves it as it stands. */
  | { action: "release"; ref: string }
  /** Removes a retired cache for good. */
  | { action: "drop"; ref: string };

export interface ChangeResult {
  /** The statements that change the node, in order. */
  statements: string[];
  /** Changes that the node refused or that read back wrongly. The others went through. */
  failures: { change: RuleChange; problem: Problem }[];
  /** Why nothing was changed, such as someone else's pending edit. `edits` shows it, one line each. */
  blocked: (Problem & { edits: string[] }) | null;
}

import type { EngineName, Problem } from "../fleet/node.ts";
import type { ReasonCode } from "../safety/verdict.ts";
import type { CacheKind } from "./rule.ts";

export const DEFAULT_TTL_MS = 5000;

/** `withdrawn` is control's doing, when a live cache turns unsafe. */
export const CACHE_WISHES = ["on", "paused", "withdrawn", "removed"] as const;
export type CacheWish = (typeof CACHE_WISHES)[number];

/** Everything that a person chooses about a cache. Events keep it before and after each change, for undo. */
export interface CacheSpec {
  wanted: CacheWish;
  engine: EngineName;
  kind: CacheKind;
  ttlMs: number;
  refreshMs: number | null;
  accounts: string[];
  /** Empty means every node of the engine in its outermost layer, later ones too. */
  nodeIds: number[];
  excludedNodeIds: number[];
  accepted: ReasonCode[];
  /** ISO 8601. */
  expiresAt: string | null;
}

export const CACHE_STATES = [
  "applying",
  "warming",
  "serving",
  "not-serving",
  "partial",
  "paused",
  "failed",
  "removed",
] as const;
export type CacheState = (typeof CACHE_STATES)[number];

/** How a cache's rules stand on one node. `withdrawn`: the node is unsafe for any cache. */
export const PLACEMENT_STATES = ["applying", "building", "live", "blocked", "drift", "withdrawn", "failed"] as const;
export type PlacementState = (typeof PLACEMENT_STATES)[number];

export const NODE_CACHE_STATES = [
  "applying",
  "building",
  "warming",
  "serving",
  "not-serving",
  "blocked",
  "drift",
  "withdrawn",
  "failed",
  "unreachable",
] as const;

export interface NodeCacheState {
  nodeId: number;
  name: string;
  state: (typeof NODE_CACHE_STATES)[number];
  problem: Problem | null;
  /** The node still holds a rule for a variant that is no longer safe. */
  holdsUnsafe?: true;
}

/** One cause, with its evidence and its fix in the message. */
export interface Finding {
  code: string;
  message: string;
}

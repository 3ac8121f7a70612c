import type { Histogram, NodeCounters, NodeGauges } from "../history/sample.ts";

/** One engine's name for a query. */
export interface VariantKey {
  digest: string;
  schema: string | null;
  /** `null` where the engine does not count by account. */
  account: string | null;
}

export interface VariantText extends VariantKey {
  /** The engine's own normalised text, free of literals. */
  text: string;
  /** The engine cut the text short, so it may stand for several statements. */
  truncated: boolean;
  /** Applications prepare it, and the engine will not cache those executions. */
  prepared: boolean;
  /** The engine's reason for not being able to cache it. */
  unsupported: string | null;
  /** Everything the engine has counted for it so far, the time before the first poll included. */
  lifetimeCalls: number;
}

export interface ProxyDelta extends VariantKey {
  /** The `Route` that the misses took, where the proxy says. */
  route: string | null;
  hits: number;
  /** Calls that were passed on, bypasses included. */
  misses: number;
  missTimeUs: number;
  /** Time spent on hits, where the engine measures it. */
  hitTimeUs: number | null;
  /** Misses that did not consult the cache, such as reads in a transaction. */
  bypasses: number;
  /** Executions that the cache started by itself. */
  refreshes: number;
  /** Misses that may really have been hits or mere prepares. Any of these makes the hit ratio a lower bound. */
  doubtful: number;
}

export interface BackendDelta extends VariantKey {
  executions: number;
  timeUs: number;
  /** `null` while the server does not time CPU. */
  cpuUs: number | null;
  rowsSent: number;
  rowsExamined: number;
  errors: number;
  /** Executions by duration since the histogram was last read, which is less often than the counters. */
  histogram: Histogram | null;
}

/** The digest of the row that holds whatever an engine, or our own limit, did not count by statement. */
export const OTHER_DIGEST = "other";

/**
 * What changed on a node since `baseline`. The first poll has no deltas. A caller that fails to store a poll passes
 * the same baseline again and loses nothing, so adapters never change a baseline in place.
 */
export interface Poll<Delta> {
  /** Opaque to the caller, who stores it with `v8.serialize` in the same transaction as the deltas. */
  baseline: unknown;
  /** When the previous baseline was read; `null` on the first poll. */
  sinceMs: number | null;
  atMs: number;
  /** Only the rows that moved. */
  deltas: Delta[];
  /** Every variant on a connection's first poll; after that, the new ones and those whose flags changed. */
  texts: VariantText[];
  counters: NodeCounters;
  gauges: NodeGauges;
  restarted: boolean;
  /** The shortest wait before the next poll that keeps the cost to the node within 1% of a core. */
  minIntervalMs: number;
}

export interface BackendPoll extends Poll<BackendDelta> {
  /** Statements just seen inside a transaction. Proof of presence only. */
  inTransaction: VariantKey[];
}

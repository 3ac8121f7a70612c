import type { StoredCache, StoredQuery } from "@cachedeck/db/caches/stored";

/** A cache that is wanted on, in a cluster whose caches are not paused. */
export type LiveCache = StoredCache & { query: StoredQuery };

/** The states of a cache, or of its part on one node, in which the rule is where it should be. */
export const IN_PLACE: readonly string[] = ["warming", "serving", "not-serving"];

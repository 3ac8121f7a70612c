import type { StoredCache, StoredQuery } from "@cachedeck/db/caches/stored";

/** A cache that is wanted on, in a cluster whose caches are not paused. */
export type LiveCache = StoredCache & { query: StoredQuery };

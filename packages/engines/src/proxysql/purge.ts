import type { PurgeTraits } from "@cachedeck/core/advisor/purge";

const PARTS = 32;
const LISTED_BYTES = 120;

/**
 * As in ProxySQL 2.7.1. Its cache has 32 parts, and each counts 120 bytes for every entry of the whole cache. A part
 * is purged when its own expired entries come to 1% of that count.
 */
export const PURGE: PurgeTraits = {
  aboveShare: 0.03,
  entryBytes: PARTS * LISTED_BYTES,
  everyMs: 500,
  batchBytesPerEntry: PARTS * LISTED_BYTES * 0.01,
  listedBytes: LISTED_BYTES,
};

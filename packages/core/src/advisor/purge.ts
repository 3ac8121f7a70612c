/**
 * A proxy that removes expired results in batches, and with each of them whatever its key holds by then. A result that
 * has been fetched again is so lost before its TTL is over.
 */
export interface PurgeTraits {
  /** It purges only while its cache takes this share of its limit. */
  aboveShare: number;
  /** What it counts for each entry there, beside the result. */
  entryBytes: number;
  /** How often it looks. */
  everyMs: number;
  /** It waits for the expired results, with `listedBytes` added to each, to come to this much for each entry held. */
  batchBytesPerEntry: number;
  listedBytes: number;
}

/** One poll of a proxy's cache. */
export interface CacheReading {
  periodMs: number;
  stores: number;
  purged: number;
  entries: number;
  bytes: number;
  limitBytes: number;
}

/** What some queries keep in a proxy's cache. */
export interface Occupancy {
  storesPerMs: number;
  liveEntries: number;
  /** For each result. */
  resultBytes: number;
}

const RATE_READINGS = 6;
const PURGE_READINGS = 8;

/** The readings are oldest first. A proxy counts expired entries too, so the live ones show just after a purge. */
export function occupancyOf(readings: readonly CacheReading[], { entryBytes }: PurgeTraits): Occupancy {
  const sum = (some: readonly CacheReading[], field: keyof CacheReading): number =>
    some.reduce((total, reading) => total + reading[field], 0);
  const recent = readings.slice(-RATE_READINGS);
  const storesPerMs = sum(recent, "stores") / sum(recent, "periodMs") || 0;
  const purges = readings.filter(({ purged }) => purged > 0).slice(-PURGE_READINGS);
  const fewest = Math.min(...(purges.length > 0 ? purges : readings).map(({ entries }) => entries));
  return {
    storesPerMs,
    liveEntries: storesPerMs > 0 ? fewest : 0,
    resultBytes: Math.max(0, sum(recent, "bytes") / sum(recent, "entries") - entryBytes || 0),
  };
}

/** Negative figures in `change` take a query out. */
export function addOccupancy(base: Occupancy, change: Occupancy): Occupancy {
  const [stores, added] = [base.storesPerMs, Math.max(0, change.storesPerMs)];
  return {
    storesPerMs: Math.max(0, stores + change.storesPerMs),
    liveEntries: Math.max(0, base.liveEntries + change.liveEntries),
    resultBytes: (base.resultBytes * stores + change.resultBytes * added) / (stores + added) || 0,
  };
}

/** The time between two purges of one key, once the cache has settled. */
export function purgePeriodMs(occupancy: Occupancy, limitBytes: number, traits: PurgeTraits): number {
  const { storesPerMs, liveEntries, resultBytes } = occupancy;
  if (storesPerMs === 0) return Infinity;
  const roomEntries = (limitBytes * traits.aboveShare) / (traits.entryBytes + resultBytes) - liveEntries;
  const batchEntries = (liveEntries * traits.batchBytesPerEntry) / (resultBytes + traits.listedBytes);
  return Math.max(roomEntries / storesPerMs, batchEntries / storesPerMs + traits.everyMs / 2, traits.everyMs);
}

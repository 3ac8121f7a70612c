import { crc32 } from "node:zlib";

const PARTS = 32;
const LISTED_BYTES = 120;
const PURGE_ABOVE_SHARE = 0.03;
const PURGE_EVERY_MS = 500;
/** A part is purged when its dead entries come to this share of what listing all entries takes. */
const BATCH_SHARE = 0.01;

interface Entry {
  key: string;
  bytes: Buffer;
  storedAtMs: number;
  ttlMs: number;
  refreshing: boolean;
  /** Replaced or flushed. */
  dropped: boolean;
}

export class QueryCache {
  readonly counters = {
    Query_Cache_Memory_bytes: 0,
    Query_Cache_count_GET: 0,
    Query_Cache_count_GET_OK: 0,
    Query_Cache_count_SET: 0,
    Query_Cache_bytes_IN: 0,
    Query_Cache_bytes_OUT: 0,
    Query_Cache_Purged: 0,
    Query_Cache_Entries: 0,
  };
  readonly #limitBytes: () => number;
  readonly #live = new Map<string, Entry>();
  /** Expired, replaced and flushed entries stay here, and in the figures, until a purge. Oldest first, with the part. */
  readonly #held = new Map<Entry, number>();
  #purgedAtMs = 0;

  constructor(limitBytes: () => number) {
    this.#limitBytes = limitBytes;
  }

  /** An entry lives for the shorter of the TTL that it was stored with and the TTL in force now. */
  get(key: string, ttlMs: number, softTtlPercent: number): Buffer | undefined {
    this.#purge();
    this.counters.Query_Cache_count_GET += 1;
    const entry = this.#live.get(key);
    if (entry === undefined) return undefined;
    const ageMs = Date.now() - entry.storedAtMs;
    if (ageMs >= Math.min(ttlMs, entry.ttlMs)) return undefined;
    if (softTtlPercent > 0 && !entry.refreshing && ageMs >= (ttlMs * softTtlPercent) / 100) {
      entry.refreshing = true;
      return undefined;
    }
    this.counters.Query_Cache_count_GET_OK += 1;
    this.counters.Query_Cache_bytes_OUT += entry.bytes.length;
    return entry.bytes;
  }

  set(key: string, bytes: Buffer, ttlMs: number): void {
    const entry = { key, bytes, storedAtMs: Date.now(), ttlMs, refreshing: false, dropped: false };
    const replaced = this.#live.get(key);
    if (replaced) replaced.dropped = true;
    this.#live.set(key, entry);
    this.#held.set(entry, crc32(key) % PARTS);
    this.#account(entry, 1);
    this.counters.Query_Cache_count_SET += 1;
    this.counters.Query_Cache_bytes_IN += bytes.length;
  }

  flush(): void {
    for (const entry of this.#live.values()) entry.dropped = true;
    this.#live.clear();
  }

  /** Does the purge that was last due, in place of a thread. */
  #purge(): void {
    const { counters } = this;
    const atMs = Date.now() - (Date.now() % PURGE_EVERY_MS);
    if (atMs === this.#purgedAtMs) return;
    this.#purgedAtMs = atMs;
    const limitBytes = this.#limitBytes();
    if (counters.Query_Cache_Memory_bytes < limitBytes * PURGE_ABOVE_SHARE) return;
    const dead = this.#held.keys().filter(({ dropped, storedAtMs, ttlMs }) => dropped || storedAtMs + ttlMs < atMs);
    for (const part of Map.groupBy(dead, (entry) => this.#held.get(entry)).values()) {
      const deadBytes = part.reduce((sum, { bytes }) => sum + bytes.length + LISTED_BYTES, 0);
      if (deadBytes <= counters.Query_Cache_Entries * LISTED_BYTES * BATCH_SHARE) continue;
      for (const entry of part) this.#remove(entry);
    }
    for (const entry of this.#held.keys()) {
      if (counters.Query_Cache_Memory_bytes <= limitBytes) return;
      this.#remove(entry);
    }
  }

  /** As in ProxySQL, the key loses its live entry even when that is a newer one. */
  #remove(entry: Entry): void {
    this.#live.delete(entry.key);
    this.#held.delete(entry);
    this.#account(entry, -1);
    this.counters.Query_Cache_Purged += 1;
  }

  #account(entry: Entry, sign: 1 | -1): void {
    this.counters.Query_Cache_Entries += sign;
    this.counters.Query_Cache_Memory_bytes += sign * (entry.bytes.length + PARTS * LISTED_BYTES);
  }
}

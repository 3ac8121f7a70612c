const ENTRY_OVERHEAD_BYTES = 3840;
const CLEAN_ABOVE_SHARE = 0.03;
const CLEAN_EVERY_MS = 1000;

interface Entry {
  key: string;
  bytes: Buffer;
  storedAtMs: number;
  ttlMs: number;
  refreshing: boolean;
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
  readonly #live = new Map<string, Entry>();
  /** Expired, replaced and flushed entries stay here, and in the figures, until a clean-up. */
  readonly #held = new Set<Entry>();
  #cleanedAtMs = 0;

  /** An entry lives for the shorter of the TTL that it was stored with and the TTL in force now. */
  get(key: string, ttlMs: number, softTtlPercent: number): Buffer | undefined {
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

  set(key: string, bytes: Buffer, ttlMs: number, limitBytes: number): void {
    const entry = { key, bytes, storedAtMs: Date.now(), ttlMs, refreshing: false };
    this.#clean(limitBytes);
    this.#live.set(key, entry);
    this.#held.add(entry);
    this.#account(entry, 1);
    this.counters.Query_Cache_count_SET += 1;
    this.counters.Query_Cache_bytes_IN += bytes.length;
  }

  flush(): void {
    this.#live.clear();
  }

  #clean(limitBytes: number): void {
    const { counters } = this;
    const nowMs = Date.now();
    if (counters.Query_Cache_Memory_bytes <= limitBytes * CLEAN_ABOVE_SHARE) return;
    if (nowMs - this.#cleanedAtMs < CLEAN_EVERY_MS) return;
    this.#cleanedAtMs = nowMs;
    for (const entry of this.#held) {
      const live = this.#live.get(entry.key) === entry;
      if (live && nowMs - entry.storedAtMs < entry.ttlMs && counters.Query_Cache_Memory_bytes <= limitBytes) continue;
      if (live) this.#live.delete(entry.key);
      this.#held.delete(entry);
      this.#account(entry, -1);
      counters.Query_Cache_Purged += 1;
    }
  }

  #account(entry: Entry, sign: 1 | -1): void {
    this.counters.Query_Cache_Entries += sign;
    this.counters.Query_Cache_Memory_bytes += sign * (entry.bytes.length + ENTRY_OVERHEAD_BYTES);
  }
}

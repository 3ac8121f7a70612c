import type { Span } from "../sample.ts";

/** A call for one cache entry. Entries are numbered from 0. */
export interface Call {
  atMs: number;
  entry: number;
}

/** A hit on an entry older than `refreshMs` fetches it again in the background. Without refresh the two are equal. */
export interface Lifetime {
  ttlMs: number;
  refreshMs: number;
}

export interface Replay {
  /** The calls after the first TTL of each span, when the cache is warm. */
  calls: number;
  misses: number;
  /** Those of them that reached the database, as a miss or a refresh. */
  executions: Call[];
}

/** A span tells about a TTL once it is this many TTLs long. */
export const TTLS_PER_SPAN = 3;

/** Feeds calls through a simulated cache, which starts empty in each span. */
export function replay(
  calls: readonly Call[],
  entries: number,
  spans: readonly Span[],
  { ttlMs, refreshMs }: Lifetime,
): Replay {
  const storedAtMs = new Float64Array(entries).fill(-Infinity);
  const result: Replay = { calls: 0, misses: 0, executions: [] };
  let index = 0;
  for (const call of calls) {
    while (call.atMs > (spans[index]?.toMs ?? Infinity)) index++;
    const span = spans[index];
    if (!span || call.atMs < span.fromMs) continue;
    const storedMs = storedAtMs[call.entry] ?? -Infinity;
    const ageMs = storedMs < span.fromMs ? Infinity : call.atMs - storedMs;
    if (ageMs >= refreshMs) storedAtMs[call.entry] = call.atMs;
    if (call.atMs < span.fromMs + ttlMs) continue;
    result.calls++;
    if (ageMs >= ttlMs) result.misses++;
    if (ageMs >= refreshMs) result.executions.push(call);
  }
  return result;
}

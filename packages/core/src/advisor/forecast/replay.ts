import type { Period } from "../../history/period.ts";

/** A call for one cache entry. Entries are numbered from 0. */
export interface Call {
  atMs: number;
  entry: number;
}

export interface Lifetime {
  ttlMs: number;
  /** A hit on an entry older than this fetches it again in the background. Without refresh it is the TTL. */
  refreshMs: number;
  /** The time between purges that take live entries with the expired. `Infinity` where there are none. */
  purgeMs: number;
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

const GOLDEN_RATIO = 0.618_033_988_75;
const NONE = -1;

/** Purges are uneven, and reach different entries at different moments. */
function purgeAfter(atMs: number, entry: number, purgeMs: number): number {
  const phase = (entry * GOLDEN_RATIO) % 1;
  const timeOf = (turn: number): number => (turn + ((turn * turn * GOLDEN_RATIO) % 1) * 0.7 - phase) * purgeMs;
  const turn = Math.floor(atMs / purgeMs + phase);
  return timeOf(turn) > atMs ? timeOf(turn) : timeOf(turn + 1);
}

/** Feeds calls through a simulated cache, which starts empty in each span. */
export function replay(
  calls: readonly Call[],
  entries: number,
  spans: readonly Period[],
  { ttlMs, refreshMs, purgeMs }: Lifetime,
): Replay {
  const storedAtMs = new Float64Array(entries).fill(-Infinity);
  // Each entry's results that await their purge, as a list of the calls that fetched them, from the oldest on.
  const purges = purgeMs < Infinity;
  const oldest = new Int32Array(purges ? entries : 0).fill(NONE);
  const newest = oldest.slice();
  const next = new Int32Array(purges ? calls.length : 0).fill(NONE);
  function purge(entry: number, nowMs: number): void {
    for (let place = oldest[entry] ?? NONE; place !== NONE; place = oldest[entry] = next[place] ?? NONE) {
      if (purgeAfter((calls[place]?.atMs ?? 0) + ttlMs, entry, purgeMs) > nowMs) return;
      storedAtMs[entry] = -Infinity;
    }
  }
  function enlist(entry: number, place: number): void {
    if (oldest[entry] === NONE) oldest[entry] = place;
    else next[newest[entry] ?? 0] = place;
    newest[entry] = place;
  }

  const result: Replay = { calls: 0, misses: 0, executions: [] };
  let index = 0;
  for (let place = 0; place < calls.length; place++) {
    const call = calls[place] as Call;
    const { atMs, entry } = call;
    while (atMs > (spans[index]?.toMs ?? Infinity)) index++;
    const span = spans[index];
    if (!span || atMs < span.fromMs) continue;
    if (purges) purge(entry, atMs);
    const storedMs = storedAtMs[entry] ?? -Infinity;
    const ageMs = storedMs < span.fromMs ? Infinity : atMs - storedMs;
    if (ageMs >= refreshMs) {
      storedAtMs[entry] = atMs;
      if (purges) enlist(entry, place);
    }
    if (atMs < span.fromMs + ttlMs) continue;
    result.calls++;
    if (ageMs >= ttlMs) result.misses++;
    if (ageMs >= refreshMs) result.executions.push(call);
  }
  return result;
}

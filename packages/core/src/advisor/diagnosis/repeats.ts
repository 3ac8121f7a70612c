import type { Execution } from "../sample.ts";

/** What the executions that reached the database say about their keys. All but `gapMs` are counts of executions. */
export interface Repeats {
  executions: number;
  /** Asked for again although every node should have had the entry. */
  withinTtl: number;
  /** Asked for again after the entry had expired. */
  afterTtl: number;
  /** The median wait before those. */
  gapMs: number;
  /** New only because of a comment. */
  byComment: number;
}

export interface Keying {
  ttlMs: number;
  /** How many nodes each fetch a key for themselves. */
  nodes: number;
  byAccount: boolean;
  byComments: boolean;
}

export function countRepeats(executions: readonly Execution[], keying: Keying): Repeats {
  const fetchedAt = new Map<string, number[]>();
  const bareKeys = new Set<string>();
  const gaps: number[] = [];
  let withinTtl = 0;
  let byComment = 0;
  for (const { atMs, durationMs, key, bareKey, account } of executions) {
    const owner = keying.byAccount ? account : "";
    const bare = `${bareKey} ${owner}`;
    const name = keying.byComments ? `${key} ${owner}` : bare;
    const times = fetchedAt.get(name) ?? [];
    const startedAtMs = atMs - durationMs;
    // Calls that overlap all miss, so only a fetch that had ended counts as stored.
    const stored = times.findLastIndex((endedAtMs) => endedAtMs < startedAtMs);
    const ageOf = (index: number): number => startedAtMs - (times[index] ?? -Infinity);
    if (ageOf(stored - keying.nodes + 1) < keying.ttlMs * 0.9) withinTtl++;
    else if (stored >= 0 && ageOf(stored) * keying.nodes >= keying.ttlMs * 0.9) gaps.push(ageOf(stored) * keying.nodes);
    else if (times.length === 0 && bareKeys.has(bare)) byComment++;
    times.push(atMs);
    fetchedAt.set(name, times);
    bareKeys.add(bare);
  }
  const gapMs = gaps.sort((a, b) => a - b)[gaps.length >> 1] ?? 0;
  return { executions: executions.length, withinTtl, afterTtl: gaps.length, gapMs, byComment };
}

import type { Finding } from "../caches/cache.ts";
import { amount, percent } from "../words.ts";
import type { Judgement } from "./alert.ts";
import type { Reading } from "./baseline.ts";
import { alarmOf, type Drop, NEW_WATCH, nextWatch, type Watch } from "./detector.ts";

/** The detector of one cache, and what its email needs. Plain JSON. */
export interface CacheWatch {
  watch: Watch;
  /** The chart: `[atMs, calls, hits]`, each with enough calls to mean something. */
  trail: [number, number, number][];
  cpuUsPerExecution: number | null;
  /** Whether its drop has been raised as an alert. */
  alerted: boolean;
}

export const NEW_CACHE_WATCH: CacheWatch = { watch: NEW_WATCH, trail: [], cpuUsPerExecution: null, alerted: false };

export interface CacheReading extends Reading {
  cpuUs: number;
  cpuExecutions: number;
}

export interface WatchedCache {
  queryId: number;
  cluster: string;
  sql: string;
  findings: Finding[];
}

const TRAIL = { points: 40, callsEach: 20 };
const UNKNOWN_CAUSE =
  "No cause is confirmed yet. The usual ones are a comment or value that differs on every call, a switch to prepared statements, and entries evicted for lack of memory.";

export function nextCacheWatch(previous: CacheWatch, seen: CacheReading, ttlMs: number): CacheWatch {
  const { cpuUs, cpuExecutions, ...reading } = seen;
  const { atMs, calls, hits } = reading;
  const last = previous.trail.at(-1);
  const trail: CacheWatch["trail"] =
    last && last[1] < TRAIL.callsEach
      ? previous.trail.with(-1, [atMs, last[1] + calls, last[2] + hits])
      : [...previous.trail, [atMs, calls, hits]];
  return {
    ...previous,
    watch: nextWatch(previous.watch, reading, ttlMs),
    trail: trail.slice(-TRAIL.points),
    cpuUsPerExecution: cpuExecutions > 0 ? cpuUs / cpuExecutions : previous.cpuUsPerExecution,
  };
}

export function describeCauses({ findings }: WatchedCache): string[] {
  return findings.length > 0 ? findings.map(({ message }) => message) : [UNKNOWN_CAUSE];
}

export function describeLoad(
  { before, after, callsPerSecond }: Omit<Drop, "sinceMs">,
  cpuUsPerExecution: number | null,
): string {
  const extra = Math.max(0, before - after) * callsPerSecond;
  const queries = `About ${amount(extra, 2)} more queries a second reach the backend`;
  if (cpuUsPerExecution === null) return `${queries}. Their CPU cost is not measured.`;
  return `${queries}, costing ${amount((extra * cpuUsPerExecution) / 1e4, 2)}% of a CPU core.`;
}

export function judgeHitRatio(state: CacheWatch, cache: WatchedCache, nowMs: number): Judgement {
  const drop = alarmOf(state.watch, nowMs);
  if (!drop) return state.watch.drop ? "unknown" : "ok";
  const [before, after] = [percent(drop.before), percent(drop.after)];
  return {
    kind: "hit-ratio",
    queryId: cache.queryId,
    nodeId: null,
    ruleId: null,
    sinceMs: drop.sinceMs,
    report: {
      title: `Hit ratio dropped from ${before} to ${after}`,
      recoveredTitle: "Hit ratio is back to normal",
      summary: `This cache usually answers ${before} of its calls. It fell to ${after}, at ${amount(drop.callsPerSecond, 2)} calls a second.`,
      cluster: cache.cluster,
      sql: cache.sql,
      causes: describeCauses(cache),
      extraLoad: describeLoad(drop, state.cpuUsPerExecution),
      chart: chartOf(state),
    },
  };
}

export function chartOf({ trail }: CacheWatch): { atMs: number; ratio: number }[] {
  return trail.flatMap(([atMs, calls, hits]) => (calls > 0 ? [{ atMs, ratio: hits / calls }] : []));
}

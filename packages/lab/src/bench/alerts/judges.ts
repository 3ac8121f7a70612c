import type { Reading } from "@cachedeck/core/alerts/baseline";
import { alarmOf, NEW_WATCH, nextWatch } from "@cachedeck/core/alerts/detector";
import { POLL_MS } from "./cache.ts";

/** Says after each reading whether an alert is firing. */
export type Judge = (reading: Reading) => boolean;

export function cachedeckJudge(ttlMs: number): Judge {
  let watch = NEW_WATCH;
  return (reading: Reading) => {
    watch = nextWatch(watch, reading, ttlMs);
    return alarmOf(watch, reading.atMs) !== null;
  };
}

const WINDOW_POLLS = 300_000 / POLL_MS;

/** `rate(hits[5m]) / rate(calls[5m]) < threshold` with `for: 5m`, evaluated at every poll and mailed with no wait. */
export function prometheusJudge(threshold: number): Judge {
  const calls = new Float64Array(WINDOW_POLLS);
  const hits = new Float64Array(WINDOW_POLLS);
  let [callSum, hitSum, slot, pollsUnder] = [0, 0, 0, 0];
  return (reading: Reading) => {
    callSum += reading.calls - (calls[slot] ?? 0);
    hitSum += reading.hits - (hits[slot] ?? 0);
    calls[slot] = reading.calls;
    hits[slot] = reading.hits;
    slot = (slot + 1) % WINDOW_POLLS;
    pollsUnder = hitSum < threshold * callSum ? pollsUnder + 1 : 0;
    return pollsUnder > WINDOW_POLLS;
  };
}

import { setTimeout as sleep } from "node:timers/promises";

/** Timers may fire a moment early, which would put a run in the slot before its own. */
const MARGIN_MS = 5;

/** Runs `work` now and then at each multiple of `intervalMs`, skipping slots that it overruns. Ends on abort or error. */
export async function every(intervalMs: number, signal: AbortSignal, work: () => Promise<void>): Promise<void> {
  while (!signal.aborted) {
    await work();
    await sleep(intervalMs - (Date.now() % intervalMs) + MARGIN_MS, undefined, { signal }).catch(() => {});
  }
}

/** Calls that arrive during a run share one more run after it, so each sees a run that began after it was made. */
export function coalesced(work: () => Promise<void>): () => Promise<void> {
  let last: Promise<void> = Promise.resolve();
  let waiting = false;
  function start(): Promise<void> {
    waiting = false;
    return work();
  }
  return () => {
    if (!waiting) {
      waiting = true;
      last = last.then(start, start);
    }
    return last;
  };
}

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

/** Runs a piece of work when its turn comes, and settles as it does. */
export type InTurn = (work: () => Promise<void>) => Promise<void>;

/** Resolves once this process has had nothing to do for `ms` in all, or `signal` is aborted. */
async function idleFor(ms: number, signal: AbortSignal): Promise<void> {
  const start = performance.eventLoopUtilization();
  for (let leftMs = ms; leftMs > 0 && !signal.aborted; leftMs = ms - performance.eventLoopUtilization(start).idle) {
    await sleep(leftMs, undefined, { signal }).catch(() => {});
  }
}

/**
 * Each piece of work starts when the one before it has ended, or has kept this process waiting for `holdMs()`. So slow
 * servers are waited for side by side, and a busy process takes on no more than it can finish.
 */
export function staggered(holdMs: () => number): InTurn {
  let turn: Promise<void> = Promise.resolve();
  return (work) => {
    const ended = new AbortController();
    const done = turn.then(work).finally(() => ended.abort());
    turn = turn.then(() => idleFor(holdMs(), ended.signal));
    return done;
  };
}

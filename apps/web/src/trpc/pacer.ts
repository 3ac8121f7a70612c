const REST_FACTOR = 3;

export interface Pacer {
  /** Asks for a run, at least `gapMs` after the end of the last. Requests that wait together share one run. */
  request(gapMs: number): void;
  stop(): void;
}

/** Runs `work` one at a time, resting three times as long as it took, so that slow reads are asked for less often. */
export function createPacer(work: () => Promise<unknown>): Pacer {
  let wantedGapMs = Infinity;
  let running = false;
  let stopped = false;
  let endedAtMs = -Infinity;
  let restMs = 0;
  let timer: ReturnType<typeof setTimeout> | undefined;

  function schedule(): void {
    clearTimeout(timer);
    if (running || stopped || wantedGapMs === Infinity) return;
    timer = setTimeout(run, Math.max(0, endedAtMs + Math.max(wantedGapMs, restMs) - performance.now()));
  }

  async function run(): Promise<void> {
    const startedAtMs = performance.now();
    wantedGapMs = Infinity;
    running = true;
    await work();
    running = false;
    endedAtMs = performance.now();
    restMs = (endedAtMs - startedAtMs) * REST_FACTOR;
    schedule();
  }

  return {
    request(gapMs: number): void {
      wantedGapMs = Math.min(wantedGapMs, gapMs);
      schedule();
    },
    stop(): void {
      stopped = true;
      clearTimeout(timer);
    },
  };
}

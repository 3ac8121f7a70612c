/** Why a figure is `null` (`unknown`) or not quite what it seems. */
export const NOTE_KINDS = ["unknown", "at-least", "at-most", "estimate"] as const;

export interface Note {
  kind: (typeof NOTE_KINDS)[number];
  code: string;
  message: string;
}

function note(kind: Note["kind"], code: string, message: string): Note {
  return { kind, code, message };
}

const DOUBTFUL = "The proxy counts each prepare as a call and each hit in a transaction as a miss.";

export const NOTES = {
  notPolled: note("unknown", "not-polled", "Nothing was polled in this period."),
  noCalls: note("unknown", "no-calls", "There were no calls in this period."),
  noMisses: note("unknown", "no-misses", "Every call was answered from cache, so no backend ran it."),
  noBackend: note(
    "unknown",
    "no-backend-figures",
    "No backend reported it. Connect the backends; MySQL leaves binary prepared statements out of its figures.",
  ),
  noHistogram: note(
    "unknown",
    "no-histogram",
    "No histogram has been read for this period. They are read every 15 s or slower, and MariaDB has none.",
  ),
  histogramLags: note(
    "estimate",
    "histogram-lags",
    "Histograms are read less often than calls, and those read in this period hold other executions than it does. Try a longer range.",
  ),
  noCpuTiming: note(
    "unknown",
    "no-cpu-timing",
    "The backend did not time CPU. Turn CPU timing on for it; that needs MySQL 8.0.28 or later.",
  ),
  unproxied: note("unknown", "not-proxied", "No proxy saw it. Send it through a proxy to cache it."),
  backendCalls: note("estimate", "not-proxied", "No proxy saw it, so these are the executions on the backends."),
  fromCache: note("at-most", "from-cache", "From cache, under 0.1 ms. Hits are not timed one by one."),
  doubtfulLow: note("at-least", "doubtful-counts", DOUBTFUL),
  doubtfulHigh: note("at-most", "doubtful-counts", DOUBTFUL),
  lastCost: note(
    "estimate",
    "last-cost",
    "No execution was timed in this period, so the last measured cost stands in.",
  ),
  partlyTimed: note("at-least", "partly-timed", "Some executions ran while a backend was not timing CPU."),
  spread: note("estimate", "spread", "One long poll covered this time. Its total is exact, and is spread evenly."),
} as const;

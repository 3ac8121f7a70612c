import { type Distribution, quantileMs, sizeOf } from "./distribution.ts";
import { NO_COUNTS } from "./layout.ts";
import { NOTES, type Note } from "./notes.ts";
import type { QueryCounts } from "./sample.ts";

export const FIGURE_NAMES = [
  "calls",
  "callsPerSecond",
  "hits",
  "hitRatio",
  "meanMs",
  "p95Ms",
  "backendP95Ms",
  "cpuMsPerCall",
  "cpuMsPerExecution",
  "cpuCores",
  "cpuSavedCores",
] as const;
export type FigureName = (typeof FIGURE_NAMES)[number];
export type Figures = Record<FigureName, number | null> & { notes: Partial<Record<FigureName, Note>> };

const P95 = 0.95;
const HIT_BOUND_MS = 0.1;
const NOTABLE_LAG = 0.1;

/** All that the figures need of a distribution. A read of every query keeps these, and not thousands of histograms. */
export interface Percentiles {
  /** The 95th of the calls, among which hits come first. */
  ofCallsMs: number | null;
  ofExecutionsMs: number | null;
  /** The distribution has far more or fewer executions than were counted. */
  lags: boolean;
}

/** What was counted over one period, and what else its figures depend on. */
export interface Measured {
  counts: QueryCounts;
  p95: Percentiles;
  /** How much of the period was polled. Rates are per second polled, so that a gap does not dilute them. */
  polledMs: number;
  /** CPU per execution when it was last measured before this period. */
  lastCostUs?: number | null;
  /** For one point of a series: whether the series as a whole is, since a proxy and a backend are polled apart. */
  isUnproxied?: boolean;
  /** For a cluster: the sum over its queries, each at its own cost. */
  savedUs?: number | null;
}

/** A figure, a figure with a caveat, or the reason that there is none. */
type Reading = number | [number, Note] | Note;

/** Backends ran it, and no proxy passed it on. */
export function isUnproxied(counts: QueryCounts): boolean {
  return counts.calls === 0 && counts.executions > counts.refreshes;
}

export function costUsOf({ cpuUs, cpuExecutions }: Pick<QueryCounts, "cpuUs" | "cpuExecutions">): number | null {
  return cpuExecutions > 0 ? cpuUs / cpuExecutions : null;
}

/** Whether the figures need the last measured cost. */
export function lacksCost(counts: Pick<QueryCounts, "hits" | "cpuExecutions">): boolean {
  return counts.hits > 0 && counts.cpuExecutions === 0;
}

function unproxied(measured: Measured): boolean {
  return measured.isUnproxied ?? isUnproxied(measured.counts);
}

function callsOf(measured: Measured): number {
  return unproxied(measured) ? measured.counts.executions : measured.counts.calls;
}

/** Layers are polled a moment apart, so over a short period an inner one can report more hits than there were calls. */
function hitRatioOf({ calls, hits }: QueryCounts): number {
  return calls > 0 ? Math.min(1, hits / calls) : 0;
}

export function percentilesOf(counts: QueryCounts, distribution: Distribution): Percentiles {
  const hitRatio = hitRatioOf(counts);
  const size = sizeOf(distribution);
  const ofExecutionsMs = quantileMs(distribution, P95, size);
  const ofCallsMs = hitRatio === 0 ? ofExecutionsMs : quantileMs(distribution, (P95 - hitRatio) / (1 - hitRatio), size);
  return { ofCallsMs, ofExecutionsMs, lags: Math.abs(size - counts.executions) > NOTABLE_LAG * counts.executions };
}

const NO_PERCENTILES: Percentiles = { ofCallsMs: null, ofExecutionsMs: null, lags: false };

/** A query that did nothing. */
export function idleFor(polledMs: number): Measured {
  return { counts: NO_COUNTS, p95: NO_PERCENTILES, polledMs, lastCostUs: null };
}

/** Doubt about a smaller share of the calls than this changes no digit that is shown. */
const NEGLIGIBLE_DOUBT = 0.0005;

function bounded(value: number, { counts }: Measured, note: Note): Reading {
  return counts.doubtful > counts.calls * NEGLIGIBLE_DOUBT ? [value, note] : value;
}

function callsIn(value: number, measured: Measured): Reading {
  return unproxied(measured) ? [value, NOTES.backendCalls] : bounded(value, measured, NOTES.doubtfulHigh);
}

/** Why a figure that comes from the backends is missing: `ifExecuted`, unless nothing ran there. */
function whyNone({ counts }: Measured, ifExecuted: Note): Note {
  if (counts.executions > 0) return ifExecuted;
  if (counts.calls === 0) return NOTES.noCalls;
  return counts.hits >= counts.calls ? NOTES.noMisses : NOTES.noBackend;
}

function whyNoCost(measured: Measured): Note {
  const note = whyNone(measured, NOTES.noCpuTiming);
  return note === NOTES.noMisses ? NOTES.noCpuTiming : note;
}

function atCost(measured: Measured, ifDoubtful: Note, figure: (costUs: number) => number): Reading {
  const costUs = costUsOf(measured.counts);
  if (costUs !== null) return bounded(figure(costUs), measured, ifDoubtful);
  return typeof measured.lastCostUs === "number" ? [figure(measured.lastCostUs), NOTES.lastCost] : whyNoCost(measured);
}

function coresOf(cpuUs: number, { polledMs }: Measured): number {
  return cpuUs / 1000 / polledMs;
}

const READINGS: Record<FigureName, (measured: Measured) => Reading> = {
  calls: (measured) => callsIn(callsOf(measured), measured),

  callsPerSecond: (measured) => callsIn((callsOf(measured) * 1000) / measured.polledMs, measured),

  hits: (measured) =>
    unproxied(measured) ? NOTES.unproxied : bounded(measured.counts.hits, measured, NOTES.doubtfulLow),

  hitRatio(measured: Measured): Reading {
    if (unproxied(measured)) return NOTES.unproxied;
    if (measured.counts.calls === 0) return NOTES.noCalls;
    return bounded(hitRatioOf(measured.counts), measured, NOTES.doubtfulLow);
  },

  meanMs(measured: Measured): Reading {
    const { callTimeUs, backendTimeUs } = measured.counts;
    if (callsOf(measured) === 0) return NOTES.noCalls;
    const meanMs = (unproxied(measured) ? backendTimeUs : callTimeUs) / 1000 / callsOf(measured);
    return bounded(meanMs, measured, NOTES.doubtfulLow);
  },

  p95Ms(measured: Measured): Reading {
    if (callsOf(measured) === 0) return NOTES.noCalls;
    if (hitRatioOf(measured.counts) >= P95) return [HIT_BOUND_MS, NOTES.fromCache];
    const p95Ms = measured.p95.ofCallsMs;
    if (p95Ms === null) return whyNone(measured, NOTES.noHistogram);
    return measured.p95.lags ? [p95Ms, NOTES.histogramLags] : bounded(p95Ms, measured, NOTES.doubtfulHigh);
  },

  backendP95Ms(measured: Measured): Reading {
    const { ofExecutionsMs, lags } = measured.p95;
    if (ofExecutionsMs === null) return whyNone(measured, NOTES.noHistogram);
    return lags ? [ofExecutionsMs, NOTES.histogramLags] : ofExecutionsMs;
  },

  cpuMsPerCall(measured: Measured): Reading {
    const { calls, refreshes } = measured.counts;
    if (callsOf(measured) === 0) return NOTES.noCalls;
    const executionsPerCall = unproxied(measured) ? 1 : 1 - hitRatioOf(measured.counts) + refreshes / calls;
    return atCost(measured, NOTES.doubtfulHigh, (costUs) => (costUs * executionsPerCall) / 1000);
  },

  cpuMsPerExecution(measured: Measured): Reading {
    const costUs = costUsOf(measured.counts);
    return costUs === null ? whyNone(measured, NOTES.noCpuTiming) : costUs / 1000;
  },

  cpuCores(measured: Measured): Reading {
    const { calls, hits, executions, cpuExecutions, cpuUs } = measured.counts;
    if (executions === 0) return calls > hits ? NOTES.noBackend : 0;
    if (cpuExecutions === 0) return NOTES.noCpuTiming;
    return cpuExecutions < executions ? [coresOf(cpuUs, measured), NOTES.partlyTimed] : coresOf(cpuUs, measured);
  },

  cpuSavedCores(measured: Measured): Reading {
    const { hits, refreshes } = measured.counts;
    if (hits === refreshes) return bounded(0, measured, NOTES.doubtfulLow);
    if (measured.savedUs === null) return whyNoCost(measured);
    if (measured.savedUs !== undefined)
      return bounded(coresOf(measured.savedUs, measured), measured, NOTES.doubtfulLow);
    return atCost(measured, NOTES.doubtfulLow, (costUs) => coresOf((hits - refreshes) * costUs, measured));
  },
};

function read(name: FigureName, measured: Measured): Reading {
  return measured.polledMs > 0 ? READINGS[name](measured) : NOTES.notPolled;
}

function valueIn(reading: Reading): number | null {
  if (typeof reading === "number") return reading;
  return Array.isArray(reading) ? reading[0] : null;
}

/** One figure without its note, for ranking. */
export function figureOf(name: FigureName, measured: Measured): number | null {
  return valueIn(read(name, measured));
}

export function figuresOf(measured: Measured): Figures {
  const figures = { notes: {} } as Figures;
  for (const name of FIGURE_NAMES) {
    const reading = read(name, measured);
    figures[name] = valueIn(reading);
    if (typeof reading !== "number") figures.notes[name] = Array.isArray(reading) ? reading[1] : reading;
  }
  return figures;
}

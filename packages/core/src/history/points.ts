import { MINUTE_MS, SECOND_MS } from "../time/units.ts";
import { addDistributions, type Distribution } from "./distribution.ts";
import { costUsOf, FIGURE_NAMES, type Figures, figuresOf, isUnproxied, percentilesOf } from "./figures.ts";
import type { QueryTotals } from "./layout.ts";
import { NOTES } from "./notes.ts";
import type { Period } from "./period.ts";
import { ceilTo } from "./tiers.ts";

export const COVERAGES = ["measured", "spread", "gap"] as const;
export type Coverage = (typeof COVERAGES)[number];

/** How one window was polled. */
export interface Polling extends Period {
  polledMs: number;
  /** The longest batch that has a share in it. */
  grainMs: number;
}

export interface WindowTotals extends Polling, QueryTotals {
  savedUs?: number | null;
}

export interface Point extends Period {
  coverage: Coverage;
  figures: Figures;
}

/** Twice the shortest time between two histograms, so that each step holds one from every backend. */
const SHORTEST_P95_STEP_MS = 30 * SECOND_MS;
/** Executions with no histogram after this long are taken to have none coming. */
const LONGEST_HISTOGRAM_WAIT_MS = 10 * MINUTE_MS;

export function p95StepOf(stepMs: number): number {
  return ceilTo(SHORTEST_P95_STEP_MS, stepMs);
}

export function coverageOf({ polledMs, grainMs }: Polling, stepMs: number): Coverage {
  if (polledMs === 0) return "gap";
  return grainMs > 2 * stepMs ? "spread" : "measured";
}

/**
 * A histogram holds every execution since the one before it. So the windows of one p95 step share theirs, and a step
 * with executions but no histogram shares the next that comes.
 */
function sharedDistributions(windows: readonly WindowTotals[], p95StepMs: number): Map<WindowTotals, Distribution> {
  const shared = new Map<WindowTotals, Distribution>();
  const steps =
    p95StepMs > SHORTEST_P95_STEP_MS
      ? windows.map((window) => [window])
      : Map.groupBy(windows, (window) => Math.floor(window.fromMs / p95StepMs)).values();
  let waiting: WindowTotals[] = [];
  for (const step of steps) {
    const distribution = step.map((window) => window.distribution).reduce(addDistributions);
    const startMs = step[0]?.fromMs ?? 0;
    waiting = [...waiting.filter((window) => startMs - window.fromMs < LONGEST_HISTOGRAM_WAIT_MS), ...step];
    if (distribution.length === 0) continue;
    for (const window of waiting) {
      if (window.counts.executions > 0 || step.includes(window)) shared.set(window, distribution);
    }
    waiting = [];
  }
  return shared;
}

/** `earlierCostUs` is the CPU per execution as last measured before the first window. */
export function pointsOf(windows: readonly WindowTotals[], stepMs: number, earlierCostUs: number | null): Point[] {
  const distributions = sharedDistributions(windows, p95StepOf(stepMs));
  const seriesIsUnproxied =
    windows.every(({ counts }) => counts.calls === 0) && windows.some(({ counts }) => isUnproxied(counts));
  let lastCostUs = earlierCostUs;

  return windows.map((window) => {
    // A point shares its histogram on purpose, and the series says over which step.
    const p95 = { ...percentilesOf(window.counts, distributions.get(window) ?? []), lags: false };
    const figures = figuresOf({ ...window, p95, lastCostUs, isUnproxied: seriesIsUnproxied });
    lastCostUs = costUsOf(window.counts) ?? lastCostUs;
    const coverage = coverageOf(window, stepMs);
    if (coverage === "spread") for (const name of FIGURE_NAMES) figures.notes[name] ??= NOTES.spread;
    return { fromMs: window.fromMs, toMs: window.toMs, coverage, figures };
  });
}

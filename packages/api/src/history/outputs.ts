import { FIGURE_NAMES } from "@cachedeck/core/history/figures";
import { NOTE_KINDS } from "@cachedeck/core/history/notes";
import type { Period } from "@cachedeck/core/history/period";
import { COVERAGES } from "@cachedeck/core/history/points";
import { NODE_COUNTERS, NODE_GAUGES } from "@cachedeck/core/history/sample";
import { z } from "zod";
import { prediction } from "../advisor/outputs.ts";
import { queryInfo } from "../queries/describe.ts";

const figure = z.number().nullable();

const figures = z.object({
  calls: figure,
  callsPerSecond: figure.describe("Per second polled"),
  hits: figure,
  hitRatio: figure.describe("From 0 to 1"),
  meanMs: figure,
  p95Ms: figure.describe("Over all calls, hits included"),
  backendP95Ms: figure.describe("What a miss costs"),
  cpuMsPerCall: figure,
  cpuMsPerExecution: figure,
  cpuCores: figure.describe("Backend CPU in use"),
  cpuSavedCores: figure,
  notes: z
    .partialRecord(z.enum(FIGURE_NAMES), z.object({ kind: z.enum(NOTE_KINDS), code: z.string(), message: z.string() }))
    .describe("For each figure that is null, a bound or an estimate: which it is and why"),
});

/** The range really covered: the one asked for, widened to whole buckets. */
const covered = { from: z.string(), to: z.string() };

export function isoPeriod({ fromMs, toMs }: Period): { from: string; to: string } {
  return { from: new Date(fromMs).toISOString(), to: new Date(toMs).toISOString() };
}

export function isoWindow({ fromMs, toMs }: Period): { at: string; durationMs: number } {
  return { at: new Date(fromMs).toISOString(), durationMs: toMs - fromMs };
}

export const totals = figures.extend({ ...covered, polledMs: z.number() });
export type Totals = z.infer<typeof totals>;

const cpuShare = figure.describe("Its part of the cluster's backend CPU, from 0 to 1");
export const queryTotals = totals.extend({ cpuShare });

const window = {
  at: z.string().describe("The start of the point"),
  durationMs: z.number(),
  coverage: z.enum(COVERAGES).describe("`spread` is a share of one long poll; `gap` was not polled"),
};

export const series = z.object({
  ...covered,
  stepMs: z.number(),
  p95StepMs: z.number().describe("Points within one such step share a histogram"),
  points: z.array(figures.extend(window)),
});
export type Series = z.infer<typeof series>;

const queryRow = queryInfo.extend({
  ...figures.shape,
  cpuShare,
  opportunity: prediction
    .nullable()
    .describe(
      "What a new cache is forecast to do. Null if it has a cache, is unsafe, or has no forecast: its `advice` says why",
    ),
  sparkline: z.array(figure).describe("Calls per second, evenly over the range; null is a gap"),
});
export type QueryRow = z.infer<typeof queryRow>;

export const queryList = z.object({
  items: z.array(queryRow),
  total: z.number(),
  ...covered,
  sparklineStepMs: z.number(),
  nextCursor: z.string().nullable(),
});
export type QueryList = z.infer<typeof queryList>;

export const facets = z.object({ schemas: z.array(z.string()), accounts: z.array(z.string()) });

const nodeCounters = z.partialRecord(z.enum(NODE_COUNTERS), z.number());
const nodeFigures = {
  counters: nodeCounters.describe("Increases. A name that is absent was not measured"),
  rates: nodeCounters.describe("Increases per second"),
  gauges: z.partialRecord(z.enum(NODE_GAUGES), z.number()).describe("Means"),
};

export const nodeTotals = z.object({ ...covered, nodes: z.array(z.object({ nodeId: z.number(), ...nodeFigures })) });

export const nodeSeries = z.object({
  ...covered,
  stepMs: z.number(),
  totals: z.object(nodeFigures),
  points: z.array(z.object({ ...window, ...nodeFigures })),
});
export type NodeSeries = z.infer<typeof nodeSeries>;

const hitFigures = { calls: figure, hits: figure, hitRatio: figure };

export const queryNodes = z.object({
  ...covered,
  stepMs: z.number(),
  nodes: z.array(
    z.object({
      nodeId: z.number(),
      name: z.string().nullable().describe("null once the node has been removed"),
      ...hitFigures,
      points: z.array(z.object({ ...window, ...hitFigures })),
    }),
  ),
});
export type QueryNodes = z.infer<typeof queryNodes>;

export const marker = z.object({
  id: z.number(),
  at: z.string(),
  kind: z.string(),
  summary: z.string(),
  actor: z.string(),
  queryId: z.number().nullable(),
  nodeId: z.number().nullable(),
  comparable: z.boolean().describe("Whether it has a ready before-and-after"),
});
export type Marker = z.infer<typeof marker>;

const change = z.object({
  queryId: z.number(),
  schema: z.string(),
  text: z.string(),
  before: figures,
  after: figures,
});
const changes = z.array(change);

export const comparison = z.object({
  cluster: z.string(),
  query: z.object({ id: z.number(), schema: z.string(), text: z.string() }).nullable(),
  before: totals,
  after: totals,
  distribution: z
    .array(z.object({ fromMs: z.number(), toMs: z.number(), before: z.number(), after: z.number() }))
    .describe("Backend executions by duration. Hits are not in it"),
  movers: z
    .object({ calls: changes, hitRatio: changes, p95: changes, cpu: changes })
    .describe("Biggest first. Empty when one query is compared"),
  added: changes.describe("Busiest first"),
  gone: changes,
  addedCount: z.number(),
  goneCount: z.number(),
});
export type Comparison = z.infer<typeof comparison>;

export const savedSummary = z.object({
  id: z.number(),
  name: z.string(),
  queryId: z.number().nullable(),
  createdBy: z.string(),
  createdAt: z.string(),
});
export const savedComparison = savedSummary.extend({
  comparison,
  series: z.object({ before: series, after: series }),
});
export type SavedComparison = z.infer<typeof savedComparison>;

export const csvFile = z.object({ filename: z.string(), text: z.string() });
export type CsvFile = z.infer<typeof csvFile>;

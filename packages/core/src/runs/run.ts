import { z } from "zod";

export const MAX_INTERVALS = 2000;
export const MAX_PASSES = 500;
export const MAX_COMPARED_RUNS = 24;
const MAX_LABELS = 20;

const amount = z.number().min(0).max(1e24);
const measured = amount.nullable();
const words = (length: number): z.ZodString =>
  z
    .string()
    .max(length)
    .regex(/^\P{Cc}*$/u, "must not hold a control character");

export const runName = words(100).trim().min(1, "must not be empty");

export const runLabels = z
  .record(z.string(), words(100).min(1, "must not be empty"))
  .refine((labels) => Object.keys(labels).length <= MAX_LABELS, `must be no more than ${MAX_LABELS}`)
  .refine(
    (labels) => Object.keys(labels).every((key) => /^\p{L}[\p{L}\p{N}_.-]{0,39}$/u.test(key)),
    "must have keys of up to 40 letters, digits, dots and dashes",
  );
export type Labels = z.infer<typeof runLabels>;

/** Labels as people type them: one `key=value` for each item. */
export function parseLabels(items: readonly string[]): Labels {
  const entries = items.map((item): [string, string] => {
    const [, key, value] = /^\s*([^=\s]+)\s*=\s*(\S.*)$/s.exec(item) ?? [];
    if (key === undefined || value === undefined) {
      throw new Error(`"${item}" is not a label. Write key=value, such as transport=socket.`);
    }
    return [key, value.trim()];
  });
  const repeated = entries.find(([key], at) => entries.findIndex(([other]) => other === key) < at);
  if (repeated) throw new Error(`The label ${repeated[0]} is given twice.`);
  const parsed = runLabels.safeParse(Object.fromEntries(entries));
  if (!parsed.success) throw new Error(`Labels ${parsed.error.issues[0]?.message}.`);
  return parsed.data;
}

export function formatLabels(labels: Labels): string[] {
  return Object.entries(labels).map(([key, value]) => `${key}=${value}`);
}

const interval = z.object({
  atS: amount.describe("The end of the interval, in seconds from the start of the run"),
  qps: measured,
  p95Ms: measured,
});
export type Interval = z.infer<typeof interval>;

const pass = z.object({
  threads: measured,
  durationS: amount,
  queries: measured,
  qps: measured,
  tps: measured,
  meanMs: measured,
  p95Ms: measured,
});
/** One invocation of sysbench, or its part between two checkpoints. */
export type Pass = z.infer<typeof pass>;

const sysbenchReport = z.object({
  passes: z.array(pass).min(1).max(MAX_PASSES),
  intervals: z.array(interval).max(MAX_INTERVALS),
});
export type SysbenchReport = z.infer<typeof sysbenchReport>;

const counters = z.object({
  cpuS: measured,
  cycles: measured,
  instructions: measured,
  cacheMisses: measured,
  contextSwitches: measured,
  blockRequests: measured,
});
export type Counters = z.infer<typeof counters>;

const perfReport = counters.extend({
  elapsedS: measured,
  ofClient: z.boolean().describe("perf wrapped a client such as mysql, so its counters say nothing of the server"),
});
export type PerfReport = z.infer<typeof perfReport>;

export const toolReport = z.object({
  sysbench: sysbenchReport.nullable(),
  perf: perfReport.nullable(),
  warnings: z.array(words(300)).max(20),
});
export type ToolReport = z.infer<typeof toolReport>;

export const NO_REPORT: ToolReport = { sysbench: null, perf: null, warnings: [] };

export const hostReading = z.object({
  machine: words(200),
  server: counters.extend({ process: words(100), readBytes: measured, writtenBytes: measured }).nullable(),
  mitigations: z.array(words(400)).max(100).describe("The kernel's line for each CPU vulnerability that applies"),
  dynimize: z.array(words(200)).max(50).nullable().describe("The lines of dyni -status, where it is installed"),
  warnings: z.array(words(300)).max(20),
});
export type HostReading = z.infer<typeof hostReading>;

export const clusterReading = z.object({
  from: z.string().describe("The start of the whole polls that cover the run"),
  to: z.string(),
  callsPerSecond: measured,
  hitRatio: measured,
  meanMs: measured,
  p95Ms: measured,
  cpuMsPerCall: measured,
  pagesReadPerCall: measured,
  notes: z.record(z.string(), z.string()),
  intervals: z.array(interval),
});
/** Our own figures for a run's period. */
export type ClusterReading = z.infer<typeof clusterReading>;

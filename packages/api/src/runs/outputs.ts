import { RUN_FIGURE_NAMES, runFigures } from "@cachedeck/core/runs/figures";
import { clusterReading, hostReading, toolReport } from "@cachedeck/core/runs/run";
import type { Run } from "@cachedeck/db/generated/client";
import type { Typed } from "@cachedeck/db/json";
import { z } from "zod";

const figures = z.record(z.enum(RUN_FIGURE_NAMES), z.number().nullable());

export const runSummary = z.object({
  id: z.number(),
  name: z.string(),
  labels: z.record(z.string(), z.string()),
  cluster: z.string().nullable(),
  from: z.string().nullable(),
  to: z.string().nullable(),
  command: z.string().nullable(),
  exitStatus: z.number().nullable(),
  createdBy: z.string(),
  createdAt: z.string(),
  figures: figures.describe("Each is null if unknown"),
  notes: z.partialRecord(z.enum(RUN_FIGURE_NAMES), z.string()),
  warnings: z.array(z.string()),
});
export type RunSummary = z.infer<typeof runSummary>;

export const runDetail = runSummary.extend({
  report: toolReport,
  host: hostReading.nullable(),
  observed: clusterReading.nullable().describe("Cachedeck's own figures for the period"),
});
export type RunDetail = z.infer<typeof runDetail>;

export const runComparison = z.object({
  runs: z.array(runDetail.extend({ ratios: figures.describe("Each figure over that of the first run") })),
});
export type RunComparison = z.infer<typeof runComparison>;

export function describeRun(row: Run): RunDetail {
  const run = row as unknown as Typed<Run, Pick<RunDetail, "labels" | "report" | "host" | "observed">>;
  const { startedAt, endedAt, exitStatus } = run;
  const periodS = startedAt && endedAt ? (endedAt.getTime() - startedAt.getTime()) / 1000 : null;
  return {
    ...run,
    ...runFigures({ ...run, periodS }),
    cluster: run.clusterName,
    from: startedAt?.toISOString() ?? null,
    to: endedAt?.toISOString() ?? null,
    createdAt: run.createdAt.toISOString(),
    warnings: [
      ...(exitStatus ? [`The command failed with status ${exitStatus}.`] : []),
      ...run.report.warnings,
      ...(run.host?.warnings ?? []),
    ],
  };
}

import { readReport } from "@cachedeck/core/runs/parse/output";
import { hostReading, NO_REPORT, runLabels, runName, toolReport } from "@cachedeck/core/runs/run";
import { type Actor, recordEvent } from "@cachedeck/db/events";
import { toJson, toNullableJson } from "@cachedeck/db/json";
import { observePeriod } from "@cachedeck/db/runs/observe";
import type { Store } from "@cachedeck/db/store";
import { z } from "zod";
import { badInput } from "../errors.ts";
import { clusterNamed, label } from "../fleet/inputs.ts";
import { instantOf } from "../history/inputs.ts";
import { describeRun, type RunDetail } from "./outputs.ts";

export const newRun = z.object({
  name: runName,
  labels: runLabels.default({}),
  output: z.string().optional().describe("What sysbench or perf stat printed. Only its figures are kept"),
  report: toolReport.optional().describe("In place of `output`: its figures, already read"),
  cluster: label.optional().describe("With `from`, the run keeps this cluster's figures for the period"),
  from: z.string().optional().describe("ISO 8601, or such as now-5m"),
  to: z.string().optional().describe("Now, unless given"),
  command: z.string().max(500).optional(),
  exitStatus: z.int32().optional(),
  measured: hostReading.optional().describe("What was measured on the machine that ran the load"),
});
type NewRun = z.infer<typeof newRun>;

function periodOf({ from, to, cluster }: NewRun): { fromMs: number; toMs: number } | null {
  if (from === undefined) {
    if (to !== undefined || cluster !== undefined) throw badInput("A run on a cluster needs the time that it began.");
    return null;
  }
  const nowMs = Date.now();
  const [fromMs, toMs] = [instantOf("from", from, nowMs), instantOf("to", to ?? "now", nowMs)];
  if (fromMs >= Math.min(toMs, nowMs)) throw badInput("A run must begin in the past, and before it ends.");
  return { fromMs, toMs: Math.min(toMs, nowMs) };
}

export async function createRun({ prisma, pool, signals }: Store, actor: Actor, input: NewRun): Promise<RunDetail> {
  const period = periodOf(input);
  if (input.output !== undefined && input.report) throw badInput("Give the output or its report, not both.");
  const report = input.output === undefined ? (input.report ?? NO_REPORT) : readReport(input.output);
  if (!period && !report.sysbench && !report.perf) throw badInput("A run needs a tool's output, a period, or both.");
  const cluster = input.cluster === undefined ? null : await clusterNamed(prisma, input.cluster);
  const observed = cluster && period && (await observePeriod(pool, { clusterId: cluster.id, ...period }));
  const run = await prisma.run.create({
    data: {
      name: input.name,
      labels: input.labels,
      clusterId: cluster?.id,
      clusterName: cluster?.name,
      startedAt: period && new Date(period.fromMs),
      endedAt: period && new Date(period.toMs),
      command: input.command,
      exitStatus: input.exitStatus,
      report: toJson(report),
      host: toNullableJson(input.measured),
      observed: toNullableJson(observed),
      settled: !cluster,
      createdBy: actor.name,
    },
  });
  const summary = `Run ${run.name} saved`;
  await recordEvent(prisma, actor, {
    kind: "run.saved",
    summary,
    clusterId: cluster?.id,
    at: run.startedAt ?? undefined,
  });
  await signals.send({ topic: "found" });
  return describeRun(run);
}

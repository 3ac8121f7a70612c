import { mkdtemp, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { RunDetail } from "@cachedeck/api/runs/outputs";
import { describeCommand } from "@cachedeck/core/runs/command";
import { findReport } from "@cachedeck/core/runs/parse/output";
import { type Labels, NO_REPORT, runName, type ToolReport } from "@cachedeck/core/runs/run";
import type { Api } from "../client/api.ts";
import { chosenClusters } from "../client/clusters.ts";
import { describeError, warn } from "../terminal.ts";
import { watchHost } from "./host.ts";
import { type Wrapped, wrapCommand } from "./wrap.ts";

export interface Recording {
  name: string;
  labels: Labels;
  cluster?: string | false;
  pid?: number | false;
  command: string[];
}

/** Everything that could refuse the run is asked first, so that no load is spent in vain. */
async function checkedCluster(api: Api, { name, cluster }: Recording): Promise<string | undefined> {
  const [fault] = runName.safeParse(name).error?.issues ?? [];
  if (fault) throw new Error(`--name: ${fault.message}.`);
  const { role } = await api<{ role: string }>("GET", "/me");
  if (role === "viewer") throw new Error("Saving a run needs the operator role. This token's is viewer.");
  if (cluster === false) return undefined;
  const clusters = await chosenClusters(api, undefined);
  if (cluster !== undefined && !clusters.includes(cluster)) throw new Error(`There is no cluster named ${cluster}.`);
  if (cluster === undefined && clusters.length > 1) {
    warn(`Add --cluster (${clusters.join(", ")}) to keep Cachedeck's own figures with the run.`);
  }
  return cluster ?? (clusters.length === 1 ? clusters[0] : undefined);
}

function reportOf({ output, cut }: Wrapped): ToolReport {
  try {
    const report = findReport(output);
    return cut
      ? { ...report, warnings: [...report.warnings, "The output was long, so only its end was read."] }
      : report;
  } catch (error) {
    return { ...NO_REPORT, warnings: [`The output could not be read. ${describeError(error)}`.slice(0, 300)] };
  }
}

/** Returns the status to exit with. Our own words go to standard error, so the command's output stays its own. */
export async function recordRun(api: Api, recording: Recording): Promise<number> {
  const { name, labels, command } = recording;
  const cluster = await checkedCluster(api, recording);
  const stopHost = await watchHost(recording.pid);
  const startedMs = performance.now();
  const wrapped = await wrapCommand(command).catch((error: NodeJS.ErrnoException) => error);
  const endedMs = Math.max(performance.now(), startedMs + 2);
  const measured = await stopHost();
  if (wrapped instanceof Error) {
    warn(`${describeError(wrapped)} The command is run with no shell: for one, write -- sh -c '...'.`);
    return wrapped.code === "ENOENT" ? 127 : 126;
  }

  const { exitStatus } = wrapped;
  const run = {
    name,
    labels,
    cluster,
    command: describeCommand(command),
    exitStatus,
    measured,
    report: reportOf(wrapped),
  };
  try {
    // Relative times put the period on the console's clock, which the history is on too.
    const nowMs = performance.now();
    const [from, to] = [startedMs, endedMs].map((atMs) => `now-${Math.max(0, Math.round(nowMs - atMs))}ms`);
    const saved = await api<RunDetail>("POST", "/runs", { ...run, from, to });
    for (const warning of saved.warnings) warn(warning);
    warn(`Saved run ${saved.name} (#${saved.id}).`);
    return exitStatus;
  } catch (error) {
    const file = join(await mkdtemp(join(tmpdir(), "cachedeck-run-")), "run.json");
    const [from, to] = [startedMs, endedMs].map((atMs) => new Date(performance.timeOrigin + atMs).toISOString());
    await writeFile(file, JSON.stringify({ ...run, from, to }));
    warn(`${describeError(error)}\nThe run was not saved. It is in ${file}, ready to POST to /api/v1/runs.`);
    return exitStatus || 1;
  }
}

import type { RunComparison, RunDetail, RunSummary } from "@cachedeck/api/runs/outputs";
import { Command, Option } from "commander";
import { apiFromEnvironment } from "../client/connect.ts";
import { say, sayJson } from "../terminal.ts";
import { clusterOption, jsonOption, wholeNumber } from "./options.ts";

function namedRun(command: string, description: string): Command {
  const label = new Option("--label <key=value>", "such as transport=socket; may be repeated")
    .argParser((text: string, earlier: string[]) => [...earlier, text])
    .default([], "none");
  return new Command(command)
    .description(description)
    .requiredOption("--name <name>", "what to call the run")
    .addOption(label)
    .option("--cluster <name>", "keep this cluster's figures for the period");
}

const record = namedRun("record", "run a load command, and save its figures and this host's")
  .usage("--name <name> [options] -- <command...>")
  .option("--no-cluster", "keep none, even where there is only one cluster")
  .option("--pid <pid>", "the database server's process, where there are several", wholeNumber(1, 2 ** 22))
  .option("--no-pid", "measure no server on this machine")
  .argument("<command...>", "a program and its arguments; no shell reads them")
  .action(async (command: string[], { name, label, cluster, pid }) => {
    const { parseLabels } = await import("@cachedeck/core/runs/run");
    const { recordRun } = await import("../runs/record.ts");
    const labels = parseLabels(label);
    process.exitCode = await recordRun(apiFromEnvironment(), { name, labels, cluster, pid, command });
  });

const importFile = namedRun("import", "save a run from the output of sysbench or perf stat")
  .option("--from <time>", "when it began: ISO 8601, or such as now-10m")
  .option("--to <time>", "when it ended")
  .addOption(jsonOption())
  .argument("<file>", "or - for standard input")
  .action(async (file: string, { label, json, ...input }) => {
    const { parseLabels } = await import("@cachedeck/core/runs/run");
    const { MAX_FILE_BYTES, readReport } = await import("@cachedeck/core/runs/parse/output");
    const { readText } = await import("../client/read-text.ts");
    const { formatComparison } = await import("../runs/tables.ts");
    const run = { ...input, labels: parseLabels(label), report: readReport(await readText(file, MAX_FILE_BYTES)) };
    const saved = await apiFromEnvironment()<RunDetail>("POST", "/runs", run);
    if (json) return sayJson(saved);
    say(`${formatComparison([{ ...saved, ratios: saved.figures }])}\n\nSaved run ${saved.name} (#${saved.id}).`);
  });

const compare = new Command("compare")
  .description("put runs side by side, with ratios to the first")
  .argument("<run...>", "a name, which stands for the newest run that has it, or an id")
  .addOption(jsonOption())
  .action(async (runs: string[], { json }) => {
    const comparison = await apiFromEnvironment()<RunComparison>("POST", "/runs/compare", { runs });
    if (json) return sayJson(comparison);
    const { formatComparison } = await import("../runs/tables.ts");
    say(formatComparison(comparison.runs));
  });

const list = new Command("list")
  .description("list runs, newest first")
  .addOption(clusterOption())
  .option("--search <text>", "a part of the name, in any letter case")
  .option("--limit <count>", "how many", wholeNumber(1, 500), 50)
  .addOption(jsonOption())
  .action(async ({ json, ...filters }) => {
    const page = await apiFromEnvironment()<{ items: RunSummary[]; nextCursor: number | null }>(
      "GET",
      "/runs",
      filters,
    );
    if (json) return sayJson(page);
    const { formatRuns } = await import("../runs/tables.ts");
    say(page.items.length > 0 ? formatRuns(page.items) : "No runs. Make one with runs record or runs import.");
    if (page.nextCursor) say("There are older runs. Raise --limit for more.");
  });

export const runsCommand = new Command("runs").description("record, import and compare load runs");
for (const command of [record, importFile, compare, list]) runsCommand.addCommand(command);

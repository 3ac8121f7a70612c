import type { Plan } from "@cachedeck/api/manifest/router";
import { Command } from "commander";
import { apiFromEnvironment } from "../client/connect.ts";
import { escapeText, say, sayJson } from "../terminal.ts";
import { jsonOption } from "./options.ts";

const SIGNS = { create: "+", change: "~", remove: "-" };
const STATUS_CHANGES_PENDING = 2;
/** More than the API takes, in any encoding. */
const MAX_FILE_BYTES = 8 * 2 ** 20;

type Options = { cluster?: string; prune?: true; skipUnseen?: true; json?: true; exitCode?: true };

function formatPlan({ changes, skipped, unlisted }: Plan, applied: boolean): string {
  const lines = changes.flatMap(({ action, subject, cluster, name, fields }) => [
    `${SIGNS[action]} ${subject}${subject === "cluster" ? "" : ` in ${cluster ?? "all clusters"}`}: ${name}`,
    ...fields.map(({ name, before, after }) =>
      action === "create"
        ? `    ${name}: ${after}`
        : `    ${name}: ${before ?? "(default)"} -> ${after ?? "(default)"}`,
    ),
  ]);
  lines.push(...skipped.map(({ line, message }) => `Skipped line ${line}: ${message}`));
  const [create, change, remove] = Object.keys(SIGNS).map(
    (kind) => changes.filter(({ action }) => action === kind).length,
  );
  if (changes.length === 0) lines.push("No changes.");
  else if (applied) lines.push(`Created ${create}, changed ${change}, removed ${remove}.`);
  else lines.push(`To create ${create}, to change ${change}, to remove ${remove}.`);
  if (unlisted > 0) lines.push(`Not in the file and left alone: ${unlisted}. --prune removes them.`);
  return lines.map(escapeText).join("\n");
}

function fileCommand(name: "plan" | "apply", description: string): Command {
  return new Command(name)
    .description(description)
    .argument("<file>", "YAML as `export` writes it, or - for standard input")
    .option("--cluster <name>", "use a file that has one cluster on this cluster instead")
    .option("--prune", "remove the caches and alert rules that the file lacks")
    .option("--skip-unseen", "leave out queries that the cluster has not seen, and do the rest")
    .addOption(jsonOption())
    .action(async (file: string, { json, exitCode, ...options }: Options) => {
      const { readText } = await import("../client/read-text.ts");
      const yaml = await readText(file, MAX_FILE_BYTES);
      const plan = await apiFromEnvironment()<Plan>("POST", `/manifest/${name}`, { yaml, ...options });
      if (json) sayJson(plan);
      else say(formatPlan(plan, name === "apply"));
      if (exitCode && plan.changes.length > 0) process.exitCode = STATUS_CHANGES_PENDING;
    });
}

export const planCommand = fileCommand("plan", "show what applying a file would change").option(
  "--exit-code",
  "exit with status 2 when there is something to change",
);
export const applyCommand = fileCommand("apply", "make caches and alert rules match a file");

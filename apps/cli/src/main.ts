import { Command } from "commander";
import manifest from "../../../package.json" with { type: "json" };
import { backupCommand } from "./commands/backup.ts";
import { cacheCommand } from "./commands/cache.ts";
import { demoCommand } from "./commands/demo.ts";
import { doctorCommand } from "./commands/doctor.ts";
import { exportCommand } from "./commands/export.ts";
import { applyCommand, planCommand } from "./commands/plan.ts";
import { queriesCommand } from "./commands/queries.ts";
import { restoreCommand } from "./commands/restore.ts";
import { rotateSecretCommand } from "./commands/rotate-secret.ts";
import { runsCommand } from "./commands/runs.ts";
import { signInLinkCommand } from "./commands/sign-in-link.ts";
import { startCommand } from "./commands/start.ts";
import { runProgram } from "./run.ts";

// A command's file imports anything heavy only when it runs, so that no command pays for another's modules.
const COMMANDS = [
  startCommand,
  demoCommand,
  queriesCommand,
  cacheCommand,
  exportCommand,
  planCommand,
  applyCommand,
  runsCommand,
  doctorCommand,
  backupCommand,
  restoreCommand,
  rotateSecretCommand,
  signInLinkCommand,
];

// Compose files and unit files pass an unset setting as an empty one.
for (const [name, value] of Object.entries(process.env)) {
  if (value === "" && /^(CACHEDECK|SMTP)_/.test(name)) delete process.env[name];
}

const program = new Command("cachedeck").description(manifest.description).version(manifest.version);
for (const command of COMMANDS) program.addCommand(command);
await runProgram(program);

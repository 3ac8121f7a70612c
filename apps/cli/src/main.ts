import { Command } from "commander";
import manifest from "../../../package.json" with { type: "json" };
import { backupCommand } from "./commands/backup.ts";
import { demoCommand } from "./commands/demo.ts";
import { restoreCommand } from "./commands/restore.ts";
import { rotateSecretCommand } from "./commands/rotate-secret.ts";
import { signInLinkCommand } from "./commands/sign-in-link.ts";
import { startCommand } from "./commands/start.ts";
import { runProgram } from "./run.ts";

// A command's file holds its options and imports its work when run, so that no command pays for another's modules.
const program = new Command("cachedeck").description(manifest.description).version(manifest.version);
for (const command of [
  startCommand,
  demoCommand,
  backupCommand,
  restoreCommand,
  rotateSecretCommand,
  signInLinkCommand,
])
  program.addCommand(command);
await runProgram(program);

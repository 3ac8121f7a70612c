import { Command } from "commander";
import manifest from "../../../package.json" with { type: "json" };
import { demoCommand } from "./commands/demo.ts";
import { startCommand } from "./commands/start.ts";
import { runProgram } from "./run.ts";

// A command's file holds its options and imports its work when run, so that no command pays for another's modules.
const program = new Command("cachedeck").description(manifest.description).version(manifest.version);
for (const command of [startCommand, demoCommand]) program.addCommand(command);
await runProgram(program);

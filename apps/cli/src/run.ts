import type { Command } from "commander";
import { describeError, warn } from "./terminal.ts";

/** Runs a command line. A failure is one plain message and status 1. */
export async function runProgram(program: Command): Promise<never> {
  // A reader such as `head` may close the pipe early.
  process.stdout.on("error", () => {});
  try {
    await program.parseAsync();
  } catch (error) {
    warn(describeError(error));
    process.exitCode = 1;
  }
  await Promise.all([process.stdout, process.stderr].map((stream) => new Promise((done) => stream.write("", done))));
  process.exit();
}

import { spawn } from "node:child_process";
import { constants } from "node:os";
import type { Readable, Writable } from "node:stream";
import { MAX_OUTPUT_LENGTH } from "@cachedeck/core/runs/parse/output";

const FORWARDED = ["SIGINT", "SIGTERM", "SIGHUP"] as const;
const KEPT_LENGTH = MAX_OUTPUT_LENGTH / 2 - 1;

export interface Wrapped {
  /** As a shell gives it: 128 plus the signal's number where one ended the command. */
  exitStatus: number;
  output: string;
  /** The output was too long to keep, and only its end is here. */
  cut: boolean;
}

/** Copies a stream through untouched, and returns the function that gives its text. */
function tee(from: Readable, to: Writable): () => { text: string; cut: boolean } {
  const chunks: Buffer[] = [];
  let length = 0;
  let cut = false;
  from.pipe(to, { end: false });
  // A reader that goes away must not stall the load.
  to.once("error", () => from.resume());
  from.on("data", (chunk: Buffer) => {
    chunks.push(chunk);
    length += chunk.length;
    for (; length > KEPT_LENGTH; cut = true) length -= chunks.shift()?.length ?? 0;
  });
  return () => ({ text: Buffer.concat(chunks).toString(), cut });
}

/** Runs a program with no shell in between. Throws the system's error if it cannot be started. */
export async function wrapCommand([program = "", ...args]: readonly string[]): Promise<Wrapped> {
  const { CACHEDECK_TOKEN, ...env } = process.env;
  const child = spawn(program, args, { stdio: ["inherit", "pipe", "pipe"], env });
  const streams = [tee(child.stdout, process.stdout), tee(child.stderr, process.stderr)];
  const forward = (signal: NodeJS.Signals): void => void child.kill(signal);
  for (const signal of FORWARDED) process.on(signal, forward);
  try {
    const exitStatus = await new Promise<number>((resolve, reject) => {
      child.once("error", reject);
      child.once("close", (code, signal) => resolve(signal ? 128 + constants.signals[signal] : (code ?? 1)));
    });
    const kept = streams.map((read) => read());
    return { exitStatus, output: kept.map(({ text }) => text).join("\n"), cut: kept.some(({ cut }) => cut) };
  } finally {
    for (const signal of FORWARDED) process.off(signal, forward);
  }
}

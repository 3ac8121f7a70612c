import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import type { Socket } from "node:net";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { promisify } from "node:util";
import { waitFor } from "./wait.ts";

const LOG_TAIL_CHARS = 4000;
const GRACE_MS = 20_000;

export interface Child {
  pid: number;
  /** Sends the signal and waits for the exit. A process that ignores it is killed after 20 s. */
  end(signal: "SIGTERM" | "SIGKILL"): Promise<void>;
}

interface ChildOptions {
  cwd: string;
  env?: NodeJS.ProcessEnv;
  /** Repeated until it stops throwing. */
  probe: () => Promise<unknown>;
}

/**
 * Runs a shell command when this process ends, however it ends: the kernel closes the pipe that the shell waits on,
 * even after SIGKILL. Returns a function that cancels it.
 */
function afterOurExit(command: string, argument: string): () => void {
  const shell = spawn("sh", ["-c", `read _; ${command}`, "sh", argument], {
    stdio: ["pipe", "ignore", "ignore"],
    detached: true,
  });
  shell.unref();
  (shell.stdin as Socket).unref();
  return () => void shell.kill("SIGKILL");
}

/** Starts a server that cannot outlive this process, and waits until it answers. */
export async function startChild(program: string, args: string[], { cwd, env, probe }: ChildOptions): Promise<Child> {
  // Its own process group keeps Ctrl-C from reaching it before its clients have been stopped.
  const child = spawn(program, args, { cwd, env, stdio: ["ignore", "pipe", "pipe"], detached: true });
  await once(child, "spawn");
  const pid = child.pid as number;
  const release = afterOurExit('kill -9 "$1"', String(pid));

  let log = "";
  for (const stream of [child.stdout, child.stderr]) {
    stream.on("data", (chunk: Buffer) => {
      log = (log + chunk.toString()).slice(-LOG_TAIL_CHARS);
    });
  }
  const gone = new AbortController();
  const exited = new Promise<void>((resolve) => {
    child.once("close", () => {
      release();
      gone.abort();
      resolve();
    });
  });

  async function end(signal: "SIGTERM" | "SIGKILL"): Promise<void> {
    child.kill(signal);
    const timer = setTimeout(() => child.kill("SIGKILL"), GRACE_MS);
    await exited;
    clearTimeout(timer);
  }

  try {
    await waitFor(basename(program), () => probe().then(() => true), { timeoutMs: 120_000, signal: gone.signal });
  } catch (cause) {
    await end("SIGKILL");
    throw new Error(`${basename(program)} did not start. Its last output:\n${log}`, { cause });
  }
  return { pid, end };
}

/** Runs a program to its end and returns what it printed. A failure's message includes its error output. */
export async function runProgram(program: string, args: string[], cwd?: string): Promise<string> {
  const running = promisify(execFile)(program, args, { cwd, maxBuffer: 64 * 2 ** 20 });
  const { pid } = running.child;
  if (pid !== undefined) running.child.once("exit", afterOurExit('kill -9 "$1"', String(pid)));
  return (await running).stdout;
}

export interface Scratch {
  path: string;
  remove(): Promise<void>;
}

/** A private temporary folder that is removed when this process ends, at the latest. */
export async function createScratch(name: string): Promise<Scratch> {
  const path = await mkdtemp(join(tmpdir(), `cachedeck-${name}-`));
  const release = afterOurExit('sleep 1; rm -rf "$1"', path);
  return {
    path,
    async remove(): Promise<void> {
      await rm(path, { recursive: true, force: true });
      release();
    },
  };
}

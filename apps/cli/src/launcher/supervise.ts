import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { applicationName } from "../installation/services.ts";
import { warn } from "../terminal.ts";
import { forwardAsJson } from "./stray-output.ts";

/** Next's server waits for open event streams, which never end by themselves. */
const STOP_GRACE_MS = { web: 1000, control: 10_000 };
const FIRST_RESTART_DELAY_MS = 500;
const LONGEST_RESTART_DELAY_MS = 10_000;

/**
 * Ends the child when the launcher is killed outright, which closes their IPC channel. It clears `execArgv` because
 * `next dev` would hand this on to a server of its own, whose channel must stay as it is.
 */
export const DIE_WITH_LAUNCHER = `data:text/javascript,${encodeURIComponent(
  'process.on("disconnect", () => process.exit(1)); process.channel?.unref(); process.execArgv = [];',
)}`;

export type ServiceName = keyof typeof STOP_GRACE_MS;
export type Program = { args: string[]; cwd?: string; quiet?: boolean; plainErrors?: boolean };
export type Service = AsyncDisposable & { exits(): number };

/** Runs a Node program, and starts it again whenever it exits, until disposed of. */
export function supervise(name: ServiceName, program: Program, env: NodeJS.ProcessEnv): Service {
  const stopping = new AbortController();
  let child: ChildProcess;
  let exits = 0;

  async function run(): Promise<void> {
    let delayMs = FIRST_RESTART_DELAY_MS;
    while (!stopping.signal.aborted) {
      const startedAt = performance.now();
      // Detached, so that Ctrl-C reaches the launcher alone and it can stop things in order.
      child = spawn(process.execPath, ["--import", DIE_WITH_LAUNCHER, ...program.args], {
        cwd: program.cwd,
        env: { ...env, PGAPPNAME: applicationName(name) },
        stdio: ["ignore", program.quiet ? "ignore" : "inherit", program.plainErrors ? "inherit" : "pipe", "ipc"],
        detached: true,
      });
      if (child.stderr) forwardAsJson(name, child.stderr);
      const [code, signal] = await once(child, "exit").catch((error) => [error.code]);
      if (stopping.signal.aborted) return;
      exits += 1;
      if (performance.now() - startedAt > LONGEST_RESTART_DELAY_MS) delayMs = FIRST_RESTART_DELAY_MS;
      warn(`The ${name} service exited (${signal ?? `status ${code}`}). Restarting it in ${delayMs / 1000} s.`);
      await sleep(delayMs, undefined, { signal: stopping.signal }).catch(() => {});
      delayMs = Math.min(delayMs * 2, LONGEST_RESTART_DELAY_MS);
    }
  }
  const running = run();

  return {
    exits: () => exits,
    async [Symbol.asyncDispose](): Promise<void> {
      stopping.abort();
      child.kill("SIGTERM");
      const deadline = setTimeout(() => child.kill("SIGKILL"), STOP_GRACE_MS[name]);
      await running;
      clearTimeout(deadline);
    },
  };
}

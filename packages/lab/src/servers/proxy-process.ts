import type { Child, Scratch } from "../system/child.ts";
import { findOnPath } from "../system/search-path.ts";

/** One run of a proxy, real or stand-in, from its start until it is killed. */
export interface ProxyRun {
  /** `null` for a stand-in, which runs inside this process. */
  pid: number | null;
  freeze(): void;
  thaw(): void;
  kill(): Promise<void>;
}

export interface ProxyControls {
  readonly pid: number | null;
  /** Makes it hang: connections are accepted and nothing is answered until `thaw`. */
  freeze(): void;
  thaw(): void;
  /** Ends it as a crash would. What it saved to disk is kept for `restart`. */
  kill(): Promise<void>;
  restart(): Promise<void>;
  stop(): Promise<void>;
}

/** The real program: named by `PROXYSQL_BIN` or `READYSET_BIN`, or else on PATH. */
export function findRealProxy(name: "proxysql" | "readyset"): string | undefined {
  return process.env[`${name.toUpperCase()}_BIN`] || findOnPath(name);
}

export function runOfChild(child: Child): ProxyRun {
  return {
    pid: child.pid,
    freeze: () => void process.kill(child.pid, "SIGSTOP"),
    thaw: () => void process.kill(child.pid, "SIGCONT"),
    kill: () => child.end("SIGKILL"),
  };
}

export async function controlProxy(launch: () => Promise<ProxyRun>, scratch: Scratch): Promise<ProxyControls> {
  let run = await launch();
  return {
    get pid(): number | null {
      return run.pid;
    },
    freeze: () => run.freeze(),
    thaw: () => run.thaw(),
    kill: () => run.kill(),
    async restart(): Promise<void> {
      await run.kill();
      run = await launch();
    },
    async stop(): Promise<void> {
      await run.kill();
      await scratch.remove();
    },
  };
}

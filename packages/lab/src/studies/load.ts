import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Address } from "@cachedeck/core/fleet/node";
import type { RunFigures } from "@cachedeck/core/runs/figures";
import { formatLabels, type Labels, type ToolReport } from "@cachedeck/core/runs/run";
import { APP_ACCOUNTS, SHOP_SCHEMA } from "../servers/accounts.ts";
import type { MysqlServer } from "../servers/mysql.ts";
import { runProgram } from "../system/child.ts";
import type { Console } from "./console.ts";

export interface Load {
  /** One of sysbench's own tests, or the path of a script. */
  test: string;
  to: Address | { socket: string };
  options: string[];
}

export interface Measured {
  name: string;
  figures: RunFigures;
  report: ToolReport;
  host: { machine: string };
}

/** Runs its arguments once for each thread count in `$0`. */
const SWEEP = 'for threads in $0; do "$@" --threads="$threads" run || exit; done';

/** Real sysbench against the lab's servers, recorded through the command line. */
export class Loader {
  /** How long a timed pass lasts. */
  readonly seconds: number;
  readonly runs: Measured[] = [];
  readonly #console: Console;
  readonly #sysbench: string;
  readonly #folder: string;

  constructor(console: Console, sysbench: string, folder: string, seconds: number) {
    this.#console = console;
    this.#sysbench = sysbench;
    this.#folder = folder;
    this.seconds = seconds;
  }

  /** Writes a test whose every event sends the statement that the Lua expression gives. */
  async script(name: string, statement: string): Promise<string> {
    const path = join(this.#folder, `${name}.lua`);
    const lua = `
      local any = sysbench.rand.uniform
      function thread_init() connection = sysbench.sql.driver():connect() end
      function event() connection:query(${statement}) end`;
    await writeFile(path, lua);
    return path;
  }

  /** Runs sysbench without recording it, to load a table or to warm a cache. */
  async unrecorded(load: Load, command: "prepare" | "run"): Promise<void> {
    await runProgram(this.#sysbench, [...argumentsOf(load), command]);
  }

  /** Records one run, with a pass for each thread count, and `server` as the process measured. */
  async record(name: string, labels: Labels, server: MysqlServer, load: Load, threads: number[]): Promise<Measured> {
    console.error(`  ${name}`);
    const sysbench = [this.#sysbench, ...argumentsOf(load), "--report-interval=1"];
    const command =
      threads.length > 1
        ? ["sh", "-c", SWEEP, threads.join(" "), ...sysbench]
        : [...sysbench, `--threads=${threads[0]}`, "run"];
    const options = [`--name=${name}`, ...formatLabels(labels).map((label) => `--label=${label}`)];
    const measure = process.platform === "linux" ? `--pid=${server.pid}` : "--no-pid";
    await this.#console.cachedeck(["runs", "record", ...options, measure, "--no-cluster", "--", ...command]);
    const [run] = JSON.parse(await this.#console.cachedeck(["runs", "compare", "--json", name])).runs;
    this.runs.push(run);
    return run;
  }
}

function argumentsOf({ test, to, options }: Load): string[] {
  const { user, password } = APP_ACCOUNTS.app;
  const address =
    "socket" in to ? [`--mysql-socket=${to.socket}`] : [`--mysql-host=${to.host}`, `--mysql-port=${to.port}`];
  const login = [`--mysql-user=${user}`, `--mysql-password=${password}`, `--mysql-db=${SHOP_SCHEMA}`];
  // ProxySQL caches no prepared statement, so every study sends text.
  return [test, ...address, ...login, "--db-ps-mode=disable", "--rand-type=uniform", "--rand-seed=1", ...options];
}

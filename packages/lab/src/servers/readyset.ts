import type { Address } from "@cachedeck/core/fleet/node";
import { readysetStandIn } from "../stand-in/readyset/start.ts";
import { createScratch, startChild } from "../system/child.ts";
import { freePort, LOOPBACK } from "../system/ports.ts";
import { APP_ACCOUNTS, type AppAccount, SHOP_SCHEMA, TRIAL_ACCOUNT } from "./accounts.ts";
import { mysqlUrl, type Row, runSql } from "./client.ts";
import type { MysqlServer } from "./mysql.ts";
import { controlProxy, findRealProxy, type ProxyControls, type ProxyRun, runOfChild } from "./proxy-process.ts";

export interface ReadysetOptions {
  backend: MysqlServer;
  /** The deep modes need the real program, and a backend started with `--log-bin`. */
  mode?: "shallow" | "deep" | "deep-then-shallow";
  host?: string;
  /** More options for the real program. */
  args?: string[];
  /** Runs the stand-in even where the real program is installed. */
  standIn?: boolean;
}

export interface ReadysetServer extends Address, ProxyControls {
  real: boolean;
  /** The same as `urlFor("app")`. Readyset has no separate admin account. */
  url: string;
  urlFor(account: AppAccount): string;
  /** Runs the statements on one new connection, in `shop`, and returns the rows of the last. */
  query<T = Row>(...statements: string[]): Promise<T[]>;
}

export async function startReadyset(options: ReadysetOptions): Promise<ReadysetServer> {
  const { backend, mode = "shallow", host = LOOPBACK } = options;
  const program = options.standIn ? undefined : findRealProxy("readyset");
  if (program === undefined && mode !== "shallow") {
    throw new Error("The stand-in has shallow caches only. Set READYSET_BIN to run deep caches.");
  }
  const address = { host, port: await freePort(host) };
  const controllerPort = await freePort(host);
  const scratch = await createScratch("readyset");
  const accounts = [...Object.values(APP_ACCOUNTS), TRIAL_ACCOUNT];
  const urlFor = (account: AppAccount): string => mysqlUrl(address, APP_ACCOUNTS[account], SHOP_SCHEMA);
  const url = urlFor("app");

  async function probe(): Promise<void> {
    const status = await runSql(url, "SHOW READYSET STATUS");
    if (!status.some((row) => row.Value === "Online")) throw new Error("Readyset is not online yet.");
  }

  async function launchReal(path: string): Promise<ProxyRun> {
    const args = [
      `--upstream-db-url=${backend.rootUrl}/${SHOP_SCHEMA}`,
      `--address=${host}:${address.port}`,
      `--metrics-address=${host}:${await freePort(host)}`,
      `--controller-address=${host}:${controllerPort}`,
      `--replication-server-id=${address.port}`,
      `--allowed-users=${accounts.map(({ user, password }) => `${user}:${password}`).join(",")}`,
      `--storage-dir=${scratch.path}`,
      `--cache-mode=${mode}`,
      "--disable-telemetry",
      "--no-color",
      ...(options.args ?? []),
    ];
    // Readyset reads most options from the environment too, and refuses to start under NO_COLOR=1.
    return runOfChild(await startChild(path, args, { cwd: scratch.path, env: {} as NodeJS.ProcessEnv, probe }));
  }

  const launchStandIn = readysetStandIn({ address, upstreamUrl: backend.rootUrl, accounts });
  const controls = await controlProxy(program ? () => launchReal(program) : launchStandIn, scratch);
  return Object.assign(controls, {
    ...address,
    real: program !== undefined,
    url,
    urlFor,
    query: <T>(...statements: string[]): Promise<T[]> => runSql<T>(url, ...statements),
  });
}

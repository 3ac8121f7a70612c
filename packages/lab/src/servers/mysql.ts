import { randomBytes } from "node:crypto";
import { cp } from "node:fs/promises";
import { join } from "node:path";
import { monitoringGrants } from "@cachedeck/core/backend/grants";
import type { Address } from "@cachedeck/core/fleet/node";
import type { OnProgress } from "../install/cache.ts";
import { type Child, createScratch, startChild } from "../system/child.ts";
import { freePort, LOOPBACK } from "../system/ports.ts";
import { APP_ACCOUNTS, type AppAccount, MONITOR_ACCOUNT, SHOP_SCHEMA, TRIAL_ACCOUNT } from "./accounts.ts";
import { type Account, mysqlUrl, type Row, runSql } from "./client.ts";
import { type Flavour, installMysql } from "./mysql-template.ts";

export interface MysqlOptions {
  flavour?: Flavour;
  /** More server options. They come last, so they override the lab's. */
  args?: string[];
  host?: string;
  onProgress?: OnProgress;
}

export interface MysqlServer extends Address {
  flavour: Flavour;
  socket: string;
  /** Holds the certificates that MySQL made for itself, such as `ca.pem`. */
  dataDir: string;
  readonly pid: number;
  rootUrl: string;
  monitorUrl: string;
  /** An application account's address, with `shop` as its default schema. */
  urlFor(account: AppAccount): string;
  /** Runs the statements as root on one new connection, in `shop`, and returns the rows of the last. */
  query<T = Row>(...statements: string[]): Promise<T[]>;
  /** Shuts the server down and keeps its data, for `restart`. */
  halt(): Promise<void>;
  restart(): Promise<void>;
  stop(): Promise<void>;
}

export async function startMysql(options: MysqlOptions = {}): Promise<MysqlServer> {
  const { flavour = "8.4", host = LOOPBACK } = options;
  const installation = await installMysql(flavour, options.onProgress);
  const address = { host, port: await freePort(host) };
  const scratch = await createScratch("mysql");
  const dataDir = join(scratch.path, "data");
  const socket = join(scratch.path, "sock");
  await cp(installation.template, dataDir, { recursive: true });

  // root@localhost has no password, but without name resolution it matches only the socket, in a private folder.
  const local = { socketPath: socket, user: "root" };
  const root = { user: "root", password: randomBytes(12).toString("hex") };
  const accounts = [root, MONITOR_ACCOUNT, TRIAL_ACCOUNT, ...Object.values(APP_ACCOUNTS)];
  const args = [
    ...installation.args,
    `--datadir=${dataDir}`,
    `--socket=${socket}`,
    `--tmpdir=${scratch.path}`,
    `--bind-address=${host}`,
    `--port=${address.port}`,
    `--server-id=${address.port}`,
    "--skip-name-resolve",
    "--max-connections=1000",
    "--max-connect-errors=1000000",
    ...(options.args ?? []),
  ];
  const launch = (): Promise<Child> =>
    startChild(installation.program, args, { cwd: scratch.path, probe: () => runSql(local) });

  // A first login fills the password cache, after which clients without TLS get in too.
  async function warmPasswords(): Promise<void> {
    await Promise.all(accounts.map((account) => runSql({ ...address, ...account })));
  }

  let child = await launch();
  await runSql(local, ...setupStatements(flavour, root, accounts));
  await warmPasswords();

  return {
    ...address,
    flavour,
    socket,
    dataDir,
    get pid(): number {
      return child.pid;
    },
    rootUrl: mysqlUrl(address, root),
    monitorUrl: mysqlUrl(address, MONITOR_ACCOUNT),
    urlFor: (account) => mysqlUrl(address, APP_ACCOUNTS[account], SHOP_SCHEMA),
    query: (...statements) => runSql({ ...local, database: SHOP_SCHEMA }, ...statements),
    halt: () => child.end("SIGTERM"),
    async restart(): Promise<void> {
      await child.end("SIGTERM");
      child = await launch();
      await warmPasswords();
    },
    async stop(): Promise<void> {
      await child.end("SIGKILL");
      await scratch.remove();
    },
  };
}

function setupStatements(flavour: Flavour, root: Account, accounts: Account[]): string[] {
  const product = flavour === "mariadb" ? "MariaDB" : "MySQL";
  const documented = monitoringGrants({ product, user: MONITOR_ACCOUNT.user, manageQueryCache: true });
  return [
    "SET sql_log_bin = 0",
    // MariaDB starts with anonymous accounts, and with root open on 127.0.0.1 and under the host's name.
    ...(flavour === "mariadb"
      ? ["DELETE FROM mysql.global_priv WHERE User = '' OR Host <> 'localhost'", "FLUSH PRIVILEGES"]
      : []),
    `CREATE DATABASE ${SHOP_SCHEMA}`,
    `CREATE USER ${accounts.map(({ user, password }) => `${user} IDENTIFIED BY '${password}'`).join(", ")}`,
    `GRANT ALL ON *.* TO ${root.user} WITH GRANT OPTION`,
    `GRANT ALL ON \`${SHOP_SCHEMA}%\`.* TO ${Object.keys(APP_ACCOUNTS).join(", ")}`,
    `GRANT SELECT, SHOW VIEW ON \`${SHOP_SCHEMA}%\`.* TO ${TRIAL_ACCOUNT.user}`,
    ...documented.split("\n").filter((statement) => statement.startsWith("GRANT")),
  ];
}

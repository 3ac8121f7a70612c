import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Address } from "@cachedeck/core/fleet/node";
import { startProxysqlStandIn } from "../stand-in/proxysql/start.ts";
import { createScratch, startChild } from "../system/child.ts";
import { freePort, LOOPBACK } from "../system/ports.ts";
import { APP_ACCOUNTS, type AppAccount, SHOP_SCHEMA, TRIAL_ACCOUNT } from "./accounts.ts";
import { mysqlUrl, type Row, runSql } from "./client.ts";
import { controlProxy, findRealProxy, type ProxyControls, type ProxyRun, runOfChild } from "./proxy-process.ts";
import { formatConfig, type ProxysqlConfig } from "./proxysql-config.ts";

const WRITER_HOSTGROUP = 10;
const READER_HOSTGROUP = 20;

// Accounts named `admin` or `stats` may log in only from 127.0.0.1, so a console needs other names.
const ADMIN = { user: "radmin", password: "radmin-secret" };
const STATS = { user: "rstats", password: "rstats-secret" };
const CLUSTER = { user: "cluster", password: "cluster-secret" };

export interface ProxysqlOptions {
  /** MySQL servers, Readyset nodes or other proxies' `client` addresses. The first is the writer, hostgroup 10. */
  backends: (Address & { comment?: string })[];
  /** Sends plain SELECTs to hostgroup 20, which holds the other backends, or the writer when there is no other. */
  readWriteSplit?: boolean;
  host?: string;
  /** By full name, such as `mysql-query_cache_size_MB`. */
  variables?: Record<string, string>;
  /** Runs the stand-in even where the real program is installed. */
  standIn?: boolean;
}

export interface ProxysqlServer extends ProxyControls {
  real: boolean;
  host: string;
  adminPort: number;
  clientPort: number;
  /** Where applications connect, and another proxy too when this is one of its `backends`. */
  client: Address;
  adminUrl: string;
  statsUrl: string;
  /** The same as `urlFor("app")`. */
  clientUrl: string;
  urlFor(account: AppAccount): string;
  /** Runs the statements on one new admin connection and returns the rows of the last. */
  admin<T = Row>(...statements: string[]): Promise<T[]>;
}

export async function startProxysql(options: ProxysqlOptions & { adminPort?: number }): Promise<ProxysqlServer> {
  const { host, port } = await freeAddress(options.host);
  return startNode(options, { host, port: options.adminPort ?? port }, []);
}

/** A native cluster, whose members copy each other's rules within about half a second. */
export async function startProxysqlCluster(options: ProxysqlOptions & { size?: number }): Promise<ProxysqlServer[]> {
  const peers = await Promise.all(Array.from({ length: options.size ?? 2 }, () => freeAddress(options.host)));
  return Promise.all(peers.map((admin) => startNode(options, admin, peers)));
}

async function freeAddress(host: string = LOOPBACK): Promise<Address> {
  return { host, port: await freePort(host) };
}

async function startNode(options: ProxysqlOptions, admin: Address, peers: Address[]): Promise<ProxysqlServer> {
  const client = await freeAddress(admin.host);
  const config = configure(options, admin, client, peers);
  const scratch = await createScratch("proxysql");
  const program = options.standIn ? undefined : findRealProxy("proxysql");
  const adminUrl = mysqlUrl(admin, ADMIN);
  const urlFor = (account: AppAccount): string => mysqlUrl(client, APP_ACCOUNTS[account], SHOP_SCHEMA);

  async function launchReal(path: string): Promise<ProxyRun> {
    const file = join(scratch.path, "proxysql.cnf");
    await writeFile(file, formatConfig(config));
    const args = ["--foreground", "--no-version-check", "--config", file, "--datadir", scratch.path];
    const probe = (): Promise<unknown> => Promise.all([runSql(adminUrl), runSql(urlFor("app"))]);
    return runOfChild(await startChild(path, args, { cwd: scratch.path, probe }));
  }

  const standIn = { admin, client, config, diskFile: join(scratch.path, "proxysql.db") };
  const controls = await controlProxy(() => (program ? launchReal(program) : startProxysqlStandIn(standIn)), scratch);
  return Object.assign(controls, {
    real: program !== undefined,
    host: admin.host,
    adminPort: admin.port,
    clientPort: client.port,
    client,
    adminUrl,
    statsUrl: mysqlUrl(admin, STATS),
    clientUrl: urlFor("app"),
    urlFor,
    admin: <T>(...statements: string[]): Promise<T[]> => runSql<T>(adminUrl, ...statements),
  });
}

function configure(options: ProxysqlOptions, admin: Address, client: Address, peers: Address[]): ProxysqlConfig {
  const { backends, readWriteSplit = false } = options;
  const writers = backends.slice(0, 1);
  const readers = backends.length === 1 && readWriteSplit ? writers : backends.slice(1);
  const servers = (hostgroup: number, members: typeof backends): ProxysqlConfig["tables"]["mysql_servers"] =>
    members.map(({ host, port, comment = "" }) => ({ hostgroup_id: hostgroup, hostname: host, port, comment }));

  return {
    variables: {
      "admin-admin_credentials": [ADMIN, CLUSTER, { user: "admin", password: "admin-secret" }]
        .map(({ user, password }) => `${user}:${password}`)
        .join(";"),
      "admin-stats_credentials": `${STATS.user}:${STATS.password}`,
      "admin-mysql_ifaces": `${admin.host}:${admin.port}`,
      ...(peers.length > 0 && {
        "admin-cluster_username": CLUSTER.user,
        "admin-cluster_password": CLUSTER.password,
        "admin-cluster_check_interval_ms": "100",
      }),
      "mysql-interfaces": `${client.host}:${client.port}`,
      "mysql-threads": "2",
      "mysql-monitor_enabled": "false",
      ...options.variables,
    },
    tables: {
      mysql_servers: [...servers(WRITER_HOSTGROUP, writers), ...servers(READER_HOSTGROUP, readers)],
      mysql_replication_hostgroups: readWriteSplit
        ? [{ writer_hostgroup: WRITER_HOSTGROUP, reader_hostgroup: READER_HOSTGROUP }]
        : [],
      mysql_users: [...Object.values(APP_ACCOUNTS), TRIAL_ACCOUNT].map(({ user, password }) => ({
        username: user,
        password,
        default_hostgroup: WRITER_HOSTGROUP,
      })),
      mysql_query_rules: readWriteSplit
        ? [
            {
              rule_id: 100,
              active: 1,
              match_digest: "^SELECT.*FOR (UPDATE|SHARE)",
              destination_hostgroup: WRITER_HOSTGROUP,
              apply: 1,
            },
            { rule_id: 200, active: 1, match_digest: "^SELECT", destination_hostgroup: READER_HOSTGROUP, apply: 1 },
          ]
        : [],
      proxysql_servers: peers.map(({ host, port }) => ({ hostname: host, port })),
    },
  };
}

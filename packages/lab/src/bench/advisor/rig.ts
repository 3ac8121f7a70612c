import { randomBytes } from "node:crypto";
import { join } from "node:path";
import type { EngineName } from "@cachedeck/core/fleet/node";
import { startScratchPostgres } from "@cachedeck/db/embedded/scratch";
import type { Actor } from "@cachedeck/db/events";
import { migrate } from "@cachedeck/db/migrate";
import { openStore, type Store } from "@cachedeck/db/store";
import { type MysqlServer, startMysql } from "../../servers/mysql.ts";
import { type ProxysqlServer, startProxysql } from "../../servers/proxysql.ts";
import { type ReadysetServer, startReadyset } from "../../servers/readyset.ts";
import { startChild } from "../../system/child.ts";
import { waitFor } from "../../system/wait.ts";

export const BENCH: Actor = { name: "bench@example.com", via: "cli" };
const CONTROL_MAIN = join(import.meta.dirname, "../../../../../apps/control/src/main.ts");

export interface Cluster {
  id: number;
  mysql: MysqlServer;
  proxies: ProxysqlServer[];
}

interface ReadysetCluster extends Omit<Cluster, "proxies"> {
  readyset: ReadysetServer;
}

/** The control service from source, at its default poll interval, on a scratch store. */
export interface Rig extends AsyncDisposable {
  store: Store;
  /** Resolves once every node has been polled. */
  addCluster(name: string, proxies: number, variables?: Record<string, string>): Promise<Cluster>;
  addReadysetCluster(name: string): Promise<ReadysetCluster>;
}

export async function startRig(): Promise<Rig> {
  await using stack = new AsyncDisposableStack();
  const postgres = stack.use(await startScratchPostgres());
  await migrate(postgres.url);
  const secret = randomBytes(24).toString("hex");
  const store = stack.adopt(await openStore({ databaseUrl: postgres.url, secret, onError: () => {} }), (each) =>
    each.close(),
  );
  const control = await startChild(process.execPath, [CONTROL_MAIN], {
    cwd: import.meta.dirname,
    env: { NODE_ENV: "production", PATH: process.env.PATH, DATABASE_URL: postgres.url, CACHEDECK_SECRET: secret },
    probe: () => store.prisma.controlReplica.findFirstOrThrow(),
  });
  stack.defer(() => control.end("SIGKILL"));
  const running = stack.move();

  function nodeOf(name: string, engine: EngineName, url: string): NodeRow {
    const { hostname, port, username, password, pathname } = new URL(url);
    const sealedPassword = store.secrets.seal(decodeURIComponent(password));
    return {
      name,
      engine,
      host: hostname,
      port: Number(port),
      user: username,
      schema: pathname.slice(1) || null,
      sealedPassword,
      tls: { mode: "preferred" },
    };
  }

  async function register(name: string, mysql: MysqlServer, proxies: NodeRow[]): Promise<number> {
    const nodes = [nodeOf("mysql", "mysql", mysql.monitorUrl), ...proxies];
    const { id } = await store.prisma.cluster.create({ data: { name, nodes: { create: nodes } } });
    await store.signals.send({ topic: "wanted", clusterId: id });
    const polled = (): Promise<number> => store.prisma.nodeBaseline.count({ where: { node: { clusterId: id } } });
    await waitFor(`the first polls of ${name}`, async () => (await polled()) === nodes.length);
    return id;
  }

  return {
    store,
    async addCluster(name: string, size: number, variables: Record<string, string> = {}): Promise<Cluster> {
      const mysql = running.adopt(await startMysql(), (each) => each.stop());
      const proxies: ProxysqlServer[] = [];
      while (proxies.length < size)
        proxies.push(running.adopt(await startProxysql({ backends: [mysql], variables }), (each) => each.stop()));
      const nodes = proxies.map(({ adminUrl }, index) => nodeOf(`proxysql-${index + 1}`, "proxysql", adminUrl));
      return { id: await register(name, mysql, nodes), mysql, proxies };
    },
    async addReadysetCluster(name: string): Promise<ReadysetCluster> {
      const mysql = running.adopt(await startMysql(), (each) => each.stop());
      const readyset = running.adopt(await startReadyset({ backend: mysql }), (each) => each.stop());
      return { id: await register(name, mysql, [nodeOf("readyset", "readyset", readyset.url)]), mysql, readyset };
    },
    [Symbol.asyncDispose]: () => running.disposeAsync(),
  };
}

interface NodeRow {
  name: string;
  engine: EngineName;
  host: string;
  port: number;
  user: string;
  schema: string | null;
  sealedPassword: string;
  tls: { mode: string };
}

import { setTimeout as sleep } from "node:timers/promises";
import { connectTo } from "../servers/client.ts";
import { type MysqlServer, startMysql } from "../servers/mysql.ts";
import { type ProxysqlServer, startProxysql } from "../servers/proxysql.ts";
import { keepIn } from "../system/keep.ts";

export const DIGESTS = 1000;
export const POLL_MS = 5000;
/** New queries are sampled at every poll for their first minute. */
export const WARM_UP_ROUNDS = 14;

export interface BusyPair extends AsyncDisposable {
  mysql: MysqlServer;
  proxy: ProxysqlServer;
  /** Runs each of the statements once, through the proxy. */
  touchAll(): Promise<void>;
}

export function statementOf(place: number): string {
  return `SELECT id, name AS name_${place}, price FROM items WHERE id = ${place % 10} AND price > 0 ORDER BY id LIMIT 5`;
}

export async function startBackend(): Promise<MysqlServer> {
  const mysql = await startMysql();
  await mysql.query(
    "CREATE TABLE items (id INT PRIMARY KEY, name VARCHAR(40), price INT)",
    "INSERT INTO items VALUES (1, 'kettle', 30), (2, 'teapot', 20)",
  );
  return mysql;
}

/** A MySQL and a ProxySQL that have each seen 1,000 different statements. */
export async function startBusyPair(): Promise<BusyPair> {
  await using stack = new AsyncDisposableStack();
  const keep = keepIn(stack);
  const mysql = await keep(startBackend());
  const proxy = await keep(startProxysql({ backends: [mysql] }));
  const client = stack.adopt(await connectTo(proxy.clientUrl), (each) => each.destroy());
  async function touchAll(): Promise<void> {
    for (let place = 0; place < DIGESTS; place++) await client.query({ sql: statementOf(place), rowsAsArray: true });
  }
  await touchAll();
  const running = stack.move();
  return { mysql, proxy, touchAll, [Symbol.asyncDispose]: () => running.disposeAsync() };
}

export async function describeEngines(mysql: MysqlServer, proxy: ProxysqlServer): Promise<Record<string, string>> {
  const [backend] = await mysql.query<{ version: string }>("SELECT VERSION() AS version");
  const [own] = await proxy.admin<{ variable_value: string }>(
    "SELECT variable_value FROM global_variables WHERE variable_name = 'admin-version'",
  );
  return { backend: `MySQL ${backend?.version}`, proxy: proxy.real ? `ProxySQL ${own?.variable_value}` : "stand-in" };
}

/** Polls fall on multiples of their interval. This waits for the quiet time between two. */
export async function untilMidInterval(): Promise<void> {
  await sleep(POLL_MS - ((Date.now() + POLL_MS / 2) % POLL_MS));
}

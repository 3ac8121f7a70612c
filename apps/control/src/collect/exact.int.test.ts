import { spawn } from "node:child_process";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { readQueryCounts } from "@cachedeck/db/history/counts";
import { withClient } from "@cachedeck/db/session";
import { connectTo, runSql } from "@cachedeck/lab/servers/client";
import { type MysqlServer, startMysql } from "@cachedeck/lab/servers/mysql";
import { type ProxysqlServer, startProxysql } from "@cachedeck/lab/servers/proxysql";
import { afterAll, beforeAll, expect, test } from "vitest";
import { type Deck, openDeck, repeat } from "../testing/deck.ts";

/** Set it to 300000 to try the long outage. */
const OUTAGE_MS = Number(process.env.TEST_OUTAGE_MS ?? 3000);
const SQL = "SELECT v FROM counted WHERE id = 1";

let deck: Deck;
let mysql: MysqlServer;
let proxy: ProxysqlServer;
let id: number;
let sent = 0;
const controls = [];

function startControl() {
  const main = new URL("../main.ts", import.meta.url).pathname;
  controls.push(spawn(process.execPath, [main], { env: { ...process.env, ...deck.env }, stdio: "ignore" }));
}

async function killControl(control = controls.shift()) {
  const exited = once(control, "exit");
  control.kill("SIGKILL");
  await exited;
}

/** Sends steady traffic for as long as `work` takes, and keeps its own tally. */
async function underTraffic(work) {
  const session = await connectTo(proxy.clientUrl);
  let running = true;
  const traffic = (async () => {
    for (; running; sent++) await Promise.all([session.query(SQL), sleep(10)]);
  })();
  await work().finally(() => {
    running = false;
  });
  await traffic;
  await session.end();
}

async function stored() {
  const { clusterId } = await deck.api.queries.get({ id });
  const range = { fromMs: Date.now() - 3_600_000, toMs: Date.now() + 60_000 };
  const { calls, hits } =
    (await readQueryCounts(deck.store.pool, { clusterId, queryIds: [id], ...range })).get(id) ?? {};
  return { calls, hits };
}

async function expectExact() {
  const [{ hits }] = await proxy.admin(
    "SELECT SUM(count_star) AS hits FROM stats_mysql_query_digest WHERE hostgroup = -1",
  );
  await expect.poll(stored).toEqual({ calls: sent, hits: Number(hits) });
}

const holders = async () =>
  (
    await deck.store.pool.query(`SELECT DISTINCT pid FROM pg_locks JOIN pg_database d ON d.oid = database
     WHERE locktype = 'advisory' AND objsubid = 2 AND classid = x'63640001'::int AND datname = current_database()`)
  ).rowCount;

beforeAll(async () => {
  [deck, mysql] = await Promise.all([openDeck(), startMysql()]);
  await mysql.query("CREATE TABLE counted (id INT PRIMARY KEY, v INT) SELECT 1 id, 1 v");
  proxy = await startProxysql({ backends: [mysql] });
  await runSql(proxy.clientUrl, ...repeat(SQL, 500));
  startControl();
  await deck.connect("shop", "proxy", "proxysql", proxy.adminUrl);
  id = await deck.observe("shop", proxy.clientUrl, SQL, "counted");
  sent = 100;
  await deck.api.caches.set({ id, ttl: "100ms" });
});

afterAll(async () => {
  await Promise.all(controls.splice(0).map(killControl));
  await deck?.close();
  await Promise.all([proxy, mysql].map((server) => server?.stop()));
});

test("calls from before attaching are not counted, and a kill of the control service loses none", async () => {
  await underTraffic(async () => {
    await expect.poll(async () => (await stored()).hits).toBeGreaterThan(0);
    await killControl();
    const before = (await stored()).calls;
    startControl();
    await expect.poll(async () => (await stored()).calls).toBeGreaterThan(before);
  });
  await expectExact();
});

test("an outage of the store loses no call", { timeout: OUTAGE_MS + 90_000 }, async () => {
  const server = new URL(deck.env.DATABASE_URL);
  const name = server.pathname.slice(1);
  server.pathname = "/postgres";
  await underTraffic(() =>
    withClient(server.href, async (client) => {
      await client.query(`ALTER DATABASE ${name} ALLOW_CONNECTIONS false`);
      await client.query("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = $1", [name]);
      await sleep(OUTAGE_MS);
      await client.query(`ALTER DATABASE ${name} ALLOW_CONNECTIONS true`);
    }),
  );
  await expectExact();
  await deck.api.caches.preview({ id, ttl: "200ms" });
});

test("two replicas share the clusters, and one takes over from the other within 15 s with no call lost or doubled", async () => {
  await deck.api.fleet.createCluster({ name: "second" });
  await underTraffic(async () => {
    startControl();
    await expect.poll(holders).toBe(2);
    await killControl();
    const before = (await stored()).calls;
    await expect.poll(async () => (await stored()).calls, { timeout: 15_000 }).toBeGreaterThan(before);
  });
  await expectExact();
  expect(await holders()).toBe(1);
});

import { readQueryCounts } from "@cachedeck/db/history/counts";
import { connectTo, runSql } from "@cachedeck/lab/servers/client";
import { type MysqlServer, startMysql } from "@cachedeck/lab/servers/mysql";
import { startProxysql, startProxysqlCluster } from "@cachedeck/lab/servers/proxysql";
import { startReadyset } from "@cachedeck/lab/servers/readyset";
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { type Deck, openDeck, repeat } from "../testing/deck.ts";

const dns = vi.hoisted(() => new Map());
vi.mock("node:dns/promises", async (original) => {
  const real = await original();
  const lookup = async (host, options) =>
    dns.get(host)?.map((address) => ({ address, family: 4 })) ?? real.lookup(host, options);
  return { ...real, lookup };
});

let deck: Deck;
let mysql: MysqlServer;
const servers = [];

async function started(starting) {
  const result = await starting;
  servers.push(...[result].flat());
  return result;
}
const proxyOver = (backend, options) => started(startProxysql({ backends: [backend], ...options }));
const nodeStates = async (id) => (await deck.api.caches.get({ id })).nodes.map(({ name, state }) => `${name} ${state}`);
const ttlsOn = async (proxy) =>
  (await proxy.admin("SELECT cache_ttl FROM runtime_mysql_query_rules WHERE cache_ttl > 0")).map(
    (row) => +row.cache_ttl,
  );

async function countsOf(id) {
  const { clusterId } = await deck.api.queries.get({ id });
  const range = { fromMs: Date.now() - 3_600_000, toMs: Date.now() + 60_000 };
  return (await readQueryCounts(deck.store.pool, { clusterId, queryIds: [id], ...range })).get(id);
}

beforeAll(async () => {
  [deck, mysql] = await Promise.all([openDeck(), started(startMysql())]);
  await mysql.query("CREATE TABLE items (id INT PRIMARY KEY, a INT, b INT, c INT) SELECT 1 id, 1 a, 1 b, 1 c");
  deck.startControl();
});

afterAll(async () => {
  await deck?.close();
  await Promise.all(servers.map((server) => server.stop()));
});

describe("connecting", () => {
  test("finds the backends behind a proxy, keeps the password in, and refuses a server twice", async () => {
    const proxy = await proxyOver(mysql);
    const id = await deck.connect("first", "proxy", "proxysql", proxy.adminUrl);
    const found = await deck.api.fleet.nodes({ name: "first" });
    expect(found.discovered).toEqual([{ host: mysql.host, port: mysql.port, engine: "mysql", seenBy: ["proxy"] }]);
    const stored = await deck.store.prisma.node.findUnique({ where: { id } });
    expect(JSON.stringify([found, stored])).not.toContain(new URL(proxy.adminUrl).password);

    const again = { cluster: "first", name: "again", engine: "proxysql" };
    const alias = proxy.adminUrl.replace("127.0.0.1", "localhost");
    await expect(deck.api.fleet.addNode({ ...again, url: alias })).rejects.toThrow(/connected already, as proxy/);
    await expect(deck.api.fleet.addNode({ ...again, url: proxy.clientUrl })).rejects.toThrow(/admin port/);
    await deck.api.fleet.removeCluster({ name: "first" });
  });

  test("an observe-only cluster takes a statistics account and refuses every write", async () => {
    const proxy = await proxyOver(mysql);
    await deck.api.fleet.createCluster({ name: "watched", observeOnly: true });
    const nodeId = await deck.connect("watched", "proxy", "proxysql", proxy.statsUrl);
    const id = await deck.observe("watched", proxy.clientUrl, "SELECT a FROM items", "items");
    await expect(deck.api.caches.set({ id })).rejects.toThrow(/observe-only/);
    await expect(deck.api.fleet.flushNode({ id: nodeId })).rejects.toThrow(/observe-only/);
    await expect.poll(() => countsOf(id)).toMatchObject({ calls: 100 });
  });

  test("a DNS name follows proxies that come and go", async () => {
    const first = await proxyOver(mysql);
    const second = await proxyOver(mysql, { host: "127.0.0.2", adminPort: first.adminPort });
    dns.set("localhost", ["127.0.0.1"]);
    await deck.api.fleet.createCluster({ name: "pooled" });
    const url = first.adminUrl.replace("127.0.0.1", "localhost");
    await deck.api.fleet.addNode({ cluster: "pooled", name: "pool", engine: "proxysql", url, pool: true });
    const id = await deck.observe("pooled", first.clientUrl, "SELECT a FROM items", "items");
    await deck.api.caches.set({ id });

    dns.set("localhost", ["127.0.0.2"]);
    await expect.poll(() => ttlsOn(second)).toEqual([5000]);
    await first.kill();
    await expect.poll(() => nodeStates(id)).toEqual(["pool/127.0.0.2 warming"]);
    dns.clear();
  });
});

describe("layers", () => {
  test("two ProxySQL layers count a call once, and a cache sits in the outer one unless asked", async () => {
    const inner = await proxyOver(mysql);
    const outer = await proxyOver(inner.client);
    await deck.connect("layered", "inner", "proxysql", inner.adminUrl);
    await deck.connect("layered", "outer", "proxysql", outer.adminUrl);
    const sql = "SELECT b FROM items";
    const id = await deck.observe("layered", outer.clientUrl, sql, "b FROM");

    await deck.api.caches.set({ id, ttl: "1h", nodes: ["inner"] });
    await expect.poll(() => nodeStates(id)).toEqual(["inner warming"]);
    await runSql(outer.clientUrl, ...repeat(sql, 10));
    await expect.poll(() => countsOf(id)).toMatchObject({ calls: 110, hits: 9 });

    await deck.api.caches.set({ id, nodes: [] });
    await expect.poll(() => nodeStates(id)).toEqual(["outer warming"]);
    await deck.api.caches.set({ id, nodes: ["inner", "outer"] });
    expect((await deck.api.caches.get({ id })).stalenessMs).toBe(7_200_000);
  });

  test("ProxySQL, Readyset and MySQL share one row, and a prepared query is cached on Readyset", async () => {
    const readyset = await started(startReadyset({ backend: mysql }));
    const proxy = await proxyOver(readyset);
    const readysetId = await deck.connect("mixed", "readyset", "readyset", readyset.url);
    await deck.connect("mixed", "proxy", "proxysql", proxy.adminUrl);
    await deck.connect("mixed", "db", "mysql", mysql.monitorUrl);
    const sql = "SELECT c FROM items WHERE id = 1";
    const id = await deck.observe("mixed", proxy.clientUrl, sql, "c FROM");
    await expect.poll(() => countsOf(id)).toMatchObject({ calls: 100, executions: 100 });

    const session = await connectTo(proxy.clientUrl);
    await session.execute("SELECT c FROM items WHERE id = ?", [1]);
    await session.end();
    await expect.poll(async () => (await deck.api.queries.get({ id })).choice).toMatch(/^Uses Readyset.*prepared/);
    await deck.api.caches.set({ id, ttl: "1h", accept: ["shared-across-users"] });
    await expect.poll(() => nodeStates(id)).toEqual(["readyset warming"]);
    await runSql(proxy.clientUrl, ...repeat(sql, 10));
    await expect.poll(() => nodeStates(id)).toEqual(["readyset serving"]);

    const ttls = async () =>
      (await readyset.query("SELECT ttl_ms FROM readyset.shallow_caches")).map((row) => +row.ttl_ms);
    await deck.api.caches.set({ id, ttl: "2h" });
    await expect.poll(ttls).toEqual([7_200_000]);
    await readyset.restart();
    await expect.poll(ttls).toEqual([7_200_000]);

    await deck.api.caches.remove({ id });
    await expect.poll(ttls).toEqual([0]);
    const retired = async () => (await deck.api.fleet.node({ id: readysetId })).otherRules;
    await expect.poll(retired).toMatchObject([{ status: "retired" }]);
    await deck.api.fleet.dropRetired({ id: readysetId, ref: (await retired())[0].ref, acceptBrokenStatements: true });
    await readyset.restart();
    expect(await ttls()).toEqual([]);
  });

  test("a native cluster is written through one node, and 100 quick changes lose none", async () => {
    const [first, second] = await started(startProxysqlCluster({ backends: [mysql] }));
    await deck.connect("native", "first", "proxysql", first.adminUrl);
    expect((await deck.api.fleet.nodes({ name: "native" })).discovered).toContainEqual(
      expect.objectContaining({ port: second.adminPort, engine: "proxysql" }),
    );
    const secondId = await deck.connect("native", "second", "proxysql", second.adminUrl);
    const ids = [];
    await runSql(first.clientUrl, ...[0, 1, 2, 3].map((index) => `SELECT a AS n${index} FROM items`));
    for (const index of [0, 1, 2, 3]) {
      ids.push(await deck.observe("native", first.clientUrl, `SELECT a AS n${index} FROM items`, `n${index}`));
    }
    for (let change = 1; change <= 100; change++) await deck.api.caches.set({ id: ids[change % 4], ttl: `${change}s` });

    for (const proxy of [first, second]) {
      await expect
        .poll(async () => (await ttlsOn(proxy)).sort((a, b) => a - b))
        .toEqual([97_000, 98_000, 99_000, 100_000]);
    }
    await expect.poll(() => nodeStates(ids[0])).toEqual(["first warming", "second warming"]);
    expect(await deck.store.prisma.event.count({ where: { kind: "rules.applied", nodeId: secondId } })).toBe(0);
  });
});

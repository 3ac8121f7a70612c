import { deleteIdleQueries } from "@cachedeck/db/fleet/idle-queries";
import { connectTo, runSql } from "@cachedeck/lab/servers/client";
import { type MysqlServer, startMysql } from "@cachedeck/lab/servers/mysql";
import { type ProxysqlServer, startProxysql } from "@cachedeck/lab/servers/proxysql";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { type Deck, openDeck, repeat } from "../testing/deck.ts";

let deck: Deck;
let mysql: MysqlServer;
let one: ProxysqlServer;
let two: ProxysqlServer;
let twoId: number;

const TABLES = ["life", "drift", "kept", "pending", "canary", "brief", "adopted", "trx", "risky", "restart"];
const select = (table) => `SELECT v FROM ${table} WHERE id = 1`;
const observe = (table, account = "storefront") => deck.observe("shop", one.urlFor(account), select(table), table);
const stateOf = async (id) => (await deck.api.caches.get({ id })).state;
const nodeStates = async (id) => (await deck.api.caches.get({ id })).nodes.map(({ state }) => state);

async function digestOf(id) {
  return (await deck.api.queries.get({ id })).variants[0].digest;
}

async function ttlsOn(proxy, id, table = "runtime_mysql_query_rules") {
  const rows = await proxy.admin(`SELECT cache_ttl FROM ${table} WHERE digest = '${await digestOf(id)}'`);
  return rows.map(({ cache_ttl }) => Number(cache_ttl));
}

async function cached(table, request = {}) {
  const id = await observe(table);
  await deck.api.caches.set({ id, ttl: "30s", ...request });
  await expect.poll(() => stateOf(id)).toBe("warming");
  return id;
}

const byHand = (proxy, sql) => proxy.admin(sql, "LOAD MYSQL QUERY RULES TO RUNTIME", "SAVE MYSQL QUERY RULES TO DISK");

beforeAll(async () => {
  [deck, mysql] = await Promise.all([openDeck(), startMysql()]);
  await mysql.query(...TABLES.map((table) => `CREATE TABLE ${table} (id INT PRIMARY KEY, v INT) SELECT 1 id, 1 v`));
  [one, two] = await Promise.all([1, 2].map(() => startProxysql({ backends: [mysql], readWriteSplit: true })));
  deck.startControl();
  await deck.connect("shop", "one", "proxysql", one.adminUrl);
  twoId = await deck.connect("shop", "two", "proxysql", two.adminUrl);
  await deck.connect("shop", "db", "mysql", mysql.monitorUrl);
  await runSql(one.urlFor("storefront"), ...TABLES.map(select));
});

afterAll(async () => {
  await deck?.close();
  await Promise.all([one, two, mysql].map((server) => server?.stop()));
});

describe("a cache", () => {
  test("goes applying, warming, serving; is retuned, paused, resumed, removed and brought back", async () => {
    const id = await observe("life");
    expect(await deck.api.caches.set({ id, ttl: "30s" })).toMatchObject({ state: "applying", ttlMs: 30_000 });
    await expect.poll(() => nodeStates(id)).toEqual(["warming", "warming"]);
    expect(await ttlsOn(two, id, "disk.mysql_query_rules")).toEqual([30_000]);

    await runSql(one.urlFor("storefront"), ...repeat(select("life"), 5));
    await expect.poll(() => nodeStates(id)).toEqual(["serving", "warming"]);
    expect(await stateOf(id)).toBe("serving");

    await deck.api.caches.set({ id, ttl: "1 min" });
    await expect.poll(() => ttlsOn(two, id)).toEqual([60_000]);
    await deck.api.caches.pause({ id });
    await expect.poll(() => stateOf(id)).toBe("paused");
    expect(await ttlsOn(one, id)).toEqual([]);
    await deck.api.caches.resume({ id });
    await expect.poll(() => ttlsOn(one, id)).toEqual([60_000]);

    const { changeId } = await deck.api.caches.remove({ id });
    await expect(deck.api.caches.get({ id })).rejects.toThrow(/has no cache/);
    await expect.poll(() => ttlsOn(one, id)).toEqual([]);
    await deck.api.caches.undo({ id: changeId });
    await expect.poll(() => ttlsOn(one, id)).toEqual([60_000]);
    await expect(deck.api.caches.undo({ id: changeId })).rejects.toThrow(/changed again/);
  });

  test("is previewed without changing anything, and shows what was sent afterwards", async () => {
    const id = await observe("canary");
    const preview = await deck.api.caches.preview({ id, ttl: "30s", nodes: ["two"] });
    expect(preview).toMatchObject([
      { name: "two", statements: expect.arrayContaining(["SAVE MYSQL QUERY RULES TO DISK"]) },
    ]);
    expect(await ttlsOn(two, id, "mysql_query_rules")).toEqual([]);

    await cached("canary", { nodes: ["two"] });
    expect([await ttlsOn(one, id), await ttlsOn(two, id)]).toEqual([[], [30_000]]);
    expect((await deck.api.caches.get({ id })).sent[0].statements).toHaveLength(preview[0].statements.length);
    await deck.api.caches.set({ id, nodes: [] });
    await expect.poll(() => ttlsOn(one, id)).toEqual([30_000]);
  });

  test("expires by itself", async () => {
    const id = await cached("brief");
    await deck.api.caches.set({ id, expiresIn: "1s" });
    await expect.poll(() => ttlsOn(one, id)).toEqual([]);
    await expect(deck.api.caches.get({ id })).rejects.toThrow(/has no cache/);
  });

  test("is paused with all the others by the incident switch, and keeps its own settings", async () => {
    const id = await observe("canary");
    await deck.api.fleet.pauseCaches({ name: "shop", paused: true });
    await expect.poll(() => one.admin("SELECT rule_id FROM runtime_mysql_query_rules WHERE cache_ttl > 0")).toEqual([]);
    await expect.poll(() => stateOf(id)).toBe("paused");
    await deck.api.fleet.pauseCaches({ name: "shop", paused: false });
    await expect.poll(() => ttlsOn(one, id)).toEqual([30_000]);
  });

  test("is changed in bulk, where one refusal stops none of the rest", async () => {
    const id = await deck.queryId("shop", "canary");
    const [refused, paused] = await deck.api.caches.bulk({ action: "pause", queryIds: [999_999, id] });
    expect([refused.error, paused.error]).toEqual([expect.stringContaining("no query"), null]);
    await expect.poll(() => stateOf(id)).toBe("paused");
    await deck.api.caches.bulk({ action: "resume", queryIds: [id] });
    await expect.poll(() => ttlsOn(one, id)).toEqual([30_000]);
  });

  test("is flushed only once the wider scope is agreed", async () => {
    const id = await observe("life");
    const read = async () => (await runSql(one.urlFor("storefront"), select("life")))[0].v;
    await read();
    await mysql.query("UPDATE life SET v = 2");
    await expect(deck.api.caches.flush({ id })).rejects.toThrow(/every cached result/);
    expect(await read()).toBe(1);
    await deck.api.caches.flush({ id, wholeNodes: true });
    expect(await read()).toBe(2);
  });
});

test("a query that a backend saw first takes the proxy's spelling, on the same row", async () => {
  const sql = "select v as spelt from life";
  await runSql(mysql.urlFor("app"), sql);
  const row = () => deck.store.prisma.query.findFirst({ where: { text: { contains: "spelt" } } });
  await expect.poll(row).toMatchObject({ proxied: false });
  const { id } = await row();
  await runSql(one.clientUrl, sql);
  await expect.poll(row).toMatchObject({ id, proxied: true, text: sql });
});

describe("other people's work", () => {
  test("a deletion by hand is held as drift until it is repaired", async () => {
    const id = await cached("drift");
    await byHand(two, `DELETE FROM mysql_query_rules WHERE digest = '${await digestOf(id)}'`);
    await expect.poll(() => nodeStates(id)).toEqual(["warming", "drift"]);
    await deck.api.caches.set({ id, ttl: "40s" });
    await expect.poll(() => nodeStates(id)).toEqual(["warming", "drift"]);
    expect([await ttlsOn(one, id), await ttlsOn(two, id)]).toEqual([[40_000], []]);
    await deck.api.caches.resolveDrift({ id, node: "two", choice: "repair" });
    expect(await ttlsOn(two, id)).toEqual([40_000]);
    await expect.poll(() => stateOf(id)).toBe("warming");
  });

  test("an edit by hand that is accepted stays, and outlives the cache", async () => {
    const id = await cached("kept");
    await byHand(two, `UPDATE mysql_query_rules SET cache_ttl = 777 WHERE digest = '${await digestOf(id)}'`);
    await expect.poll(() => stateOf(id)).toBe("partial");
    await deck.api.caches.resolveDrift({ id, node: "two", choice: "accept" });
    await expect.poll(() => nodeStates(id)).toEqual(["warming"]);
    await deck.api.caches.remove({ id });
    await expect.poll(() => ttlsOn(one, id)).toEqual([]);
    expect(await ttlsOn(two, id)).toEqual([777]);
  });

  test("a pending edit blocks its own node only, is shown, and is never published", async () => {
    const id = await observe("pending");
    await two.admin("INSERT INTO mysql_query_rules (rule_id, active, error_msg) VALUES (50, 1, 'half done')");
    await deck.api.caches.set({ id, ttl: "30s" });
    await expect.poll(() => nodeStates(id)).toEqual(["warming", "blocked"]);
    expect((await deck.api.fleet.node({ id: twoId })).blocked.edits.join()).toContain("50");
    expect(await two.admin("SELECT rule_id FROM runtime_mysql_query_rules WHERE rule_id = 50")).toEqual([]);
    await two.admin("DELETE FROM mysql_query_rules WHERE rule_id = 50");
    await expect.poll(() => nodeStates(id)).toEqual(["warming", "warming"]);
  });

  test("someone else's cache is listed, left alone, and adopted on request", async () => {
    const id = await observe("adopted");
    await byHand(
      one,
      `INSERT INTO mysql_query_rules (rule_id, active, username, schemaname, digest, cache_ttl)
       VALUES (7, 1, 'storefront', 'shop', '${await digestOf(id)}', 9000)`,
    );
    const listed = async () =>
      (await deck.api.caches.list({ name: "shop" })).foreign.find(({ query }) => query?.id === id);
    await expect.poll(listed).toMatchObject({ ttlMs: 9000, adoptable: true, nodes: [{ name: "one", ref: "7" }] });
    await deck.api.caches.adopt({ id: (await listed()).nodes[0].nodeId, ref: "7" });
    await expect.poll(() => nodeStates(id)).toEqual(["warming"]);
    expect(await ttlsOn(one, id)).toEqual([9000]);
    await expect.poll(listed).toBeUndefined();
    const adoption = await deck.store.prisma.event.findFirst({ where: { queryId: id, kind: "cache.created" } });
    await expect(deck.api.caches.undo({ id: adoption.id })).rejects.toThrow(/cannot be undone/);
  });
});

describe("safety", () => {
  test("a locking read is refused, and a caution needs its name", async () => {
    const url = one.urlFor("storefront");
    const locking = await deck.observe("shop", url, `${select("risky")} FOR UPDATE`, "FOR UPDATE");
    await expect(deck.api.caches.set({ id: locking, accept: ["locking-read"] })).rejects.toThrow(/locking-read/);
    const random = await deck.observe("shop", url, "SELECT RAND() FROM risky", "RAND");
    await expect(deck.api.caches.set({ id: random })).rejects.toThrow(/\(random\)/);
    await deck.api.caches.set({ id: random, accept: ["random"] });
    await expect.poll(() => ttlsOn(one, random)).toEqual([5000]);
  });

  test("a cache is withdrawn once its query is seen in a transaction that writes its table", async () => {
    const id = await deck.observe("shop", one.urlFor("checkout"), "SELECT id FROM trx WHERE v = 1", "WHERE v");
    await deck.api.caches.set({ id, ttl: "1ms", accept: ["maybe-in-transaction"] });
    await expect.poll(() => ttlsOn(one, id)).toEqual([1]);
    const session = await connectTo(one.urlFor("checkout"));
    for (const sql of ["BEGIN", "UPDATE trx SET v = 5", "SELECT id FROM trx WHERE v = 5"]) await session.query(sql);
    await expect.poll(async () => (await deck.api.caches.get({ id })).wanted).toBe("withdrawn");
    await session.end();
    await expect.poll(() => ttlsOn(one, id)).toEqual([]);
    await expect(deck.api.caches.resume({ id })).rejects.toThrow(/in-transaction/);
  });

  test("caches leave a node whose digests are off, and return with them", async () => {
    const id = await deck.queryId("shop", "pending");
    const digests = (on) => two.admin(`SET mysql-query_digests = '${on}'`, "LOAD MYSQL VARIABLES TO RUNTIME");
    await digests(false);
    await expect.poll(() => nodeStates(id)).toEqual(["warming", "withdrawn"]);
    expect(await ttlsOn(two, id)).toEqual([]);
    await digests(true);
    await expect.poll(() => ttlsOn(two, id)).toEqual([30_000]);
  });
});

describe("a node", () => {
  test("that hangs delays no other", async () => {
    const id = await observe("restart");
    two.freeze();
    try {
      await deck.api.caches.set({ id, ttl: "30s" });
      // Still "applying" there: the other node was done before this one even timed out.
      await expect.poll(() => nodeStates(id)).toEqual(["warming", "applying"]);
    } finally {
      two.thaw();
    }
    await expect.poll(() => stateOf(id)).toBe("warming");
  });

  test("that comes back without its rules gets them again, with a marker", async () => {
    const id = await observe("restart");
    await two.admin("DELETE FROM disk.mysql_query_rules WHERE cache_ttl = 30000");
    await two.restart();
    await expect.poll(() => ttlsOn(two, id)).toEqual([30_000]);
    await expect
      .poll(() => deck.store.prisma.event.count({ where: { kind: "node.restarted", nodeId: twoId } }))
      .toBe(1);
  });

  test("is removed only once someone says what happens to its caches", async () => {
    await expect.poll(async () => (await deck.api.fleet.node({ id: twoId })).health).toBe("up");
    await expect(deck.api.fleet.removeNode({ id: twoId })).rejects.toThrow(/caches=remove or caches=leave/);
    await deck.api.fleet.removeNode({ id: twoId, caches: "remove" });
    const left = await two.admin("SELECT cache_ttl FROM runtime_mysql_query_rules WHERE cache_ttl > 0");
    expect(left).toEqual([{ cache_ttl: "777" }]);
  });
});

test("making room deletes only queries that are idle and never had a cache", async () => {
  const { clusterId } = await deck.api.queries.get({ id: await deck.queryId("shop", "life") });
  const texts = async () =>
    (await deck.store.prisma.query.findMany({ where: { clusterId } })).map(({ text }) => text).join();
  await deck.store.prisma.query.updateMany({ data: { firstSeenAt: new Date(0) } });
  await deleteIdleQueries(deck.store, clusterId, Date.now() + 60_000);
  expect(await texts()).toContain("FOR UPDATE");
  await deleteIdleQueries(deck.store, clusterId, Date.now() + 10 * 86_400_000);
  expect(await texts()).not.toContain("FOR UPDATE");
  expect(await texts()).toMatch(/Other statements.*life|life.*Other statements/);
});

import { setTimeout as sleep } from "node:timers/promises";
import { connectTo, runSql } from "@cachedeck/lab/servers/client";
import { type MysqlServer, startMysql } from "@cachedeck/lab/servers/mysql";
import { type ProxysqlServer, startProxysql } from "@cachedeck/lab/servers/proxysql";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { type Deck, openDeck, repeat } from "../testing/deck.ts";

let deck: Deck;
let mysql: MysqlServer;
let proxy: ProxysqlServer;
let traffic: Promise<void>;
const stopping = new AbortController();
const ids: Record<string, number> = {};
const name = "shop";
const PATIENT = { timeout: 60_000, interval: 500 };

const costly = (alias, key) => `SELECT SUM(SQRT(id + ${key})) AS ${alias} FROM items`;
const STATEMENTS = {
  costly_hot: () => costly("costly_hot", 1),
  costly_other: () => `${costly("costly_other", 1)} WHERE id < 1000`,
  costly_scattered: (n) => costly("costly_scattered", n),
  cheap_hot: () => "SELECT id AS cheap_hot FROM items WHERE id = 1 AND 'a private value' <> ''",
  long_text: (n) => `SELECT id AS long_text FROM items WHERE id = 1 AND '${"x".repeat(1100)}${n}' <> ''`,
};

async function sendTraffic() {
  const [reader, writer] = await Promise.all([connectTo(proxy.urlFor("storefront")), connectTo(mysql.rootUrl)]);
  for (let n = 0; !stopping.signal.aborted; n++) {
    for (const sqlOf of Object.values(STATEMENTS)) await reader.query(sqlOf(n));
    await reader.execute("SELECT id AS prepared FROM items WHERE id = ?", [1]);
    await writer.query("UPDATE shop.items SET v = v + 1 WHERE id = 1");
    await sleep(100);
  }
  for (const connection of [reader, writer]) connection.destroy();
}

const forecast = (alias, ttl) => deck.api.advisor.forecast({ id: ids[alias], ttl });
const cachedIds = async () =>
  (await deck.api.caches.list({ name })).items.filter(({ cache }) => cache.wanted === "on").map(({ id }) => id);
const lastEvent = async (alias, subject) => (await deck.api.activity.list({ queryId: ids[alias], subject })).items[0];

beforeAll(async () => {
  [deck, mysql] = await Promise.all([openDeck(), startMysql()]);
  await mysql.query(
    "CREATE TABLE items (id INT PRIMARY KEY, v INT)",
    `INSERT INTO items VALUES ${Array.from({ length: 5000 }, (_, id) => `(${id}, 0)`)}`,
  );
  proxy = await startProxysql({ backends: [mysql] });
  deck.startControl();
  await deck.connect(name, "db", "mysql", mysql.monitorUrl);
  await deck.connect(name, "proxy", "proxysql", proxy.adminUrl);
  await runSql(proxy.urlFor("storefront"), ...repeat("SELECT 1", 100));
  traffic = sendTraffic();
  for (const alias of [...Object.keys(STATEMENTS), "prepared"]) ids[alias] = await deck.queryId(name, alias);
});

afterAll(async () => {
  stopping.abort();
  await traffic;
  await deck?.close();
  await Promise.all([proxy?.stop(), mysql?.stop()]);
});

describe("a forecast", () => {
  test("has no figures for a query that has run once", async () => {
    await runSql(proxy.urlFor("storefront"), "SELECT v AS rare FROM items WHERE id = 2");
    ids.rare = await deck.queryId(name, "rare");
    await expect.poll(async () => (await forecast("rare", "5s")).basis, PATIENT).toMatch(/Too few samples/);
    expect(await forecast("rare", "5s")).toMatchObject({ hitRatio: null, low: null, high: null, cpuSavedCores: null });
  });

  test("tells a hot key from scattered ones, and states the staleness", async () => {
    await expect.poll(async () => (await forecast("costly_hot", "30s")).hitRatio, PATIENT).toBeGreaterThan(0.9);
    await expect
      .poll(async () => (await forecast("costly_scattered", "30s")).hitRatio ?? 1, PATIENT)
      .toBeLessThan(0.05);
    await expect.poll(async () => (await forecast("costly_hot", "30s")).writesPerSecond, PATIENT).toBeGreaterThan(0);
    const hot = await forecast("costly_hot", "30s");
    expect(hot.cpuSavedCores).toBeGreaterThan(0);
    expect(hot.staleness).toMatch(/rows a second; a read may be 30s old/);
  });

  test.each([
    ["prepared", /does not cache prepared statements/],
    ["long_text", /only the start/],
  ])("says why it cannot see %s", async (alias, why) => {
    await expect
      .poll(() => forecast(alias, "5s"), PATIENT)
      .toMatchObject({ hitRatio: null, basis: expect.stringMatching(why) });
  });

  test("refuses a TTL without a unit", async () => {
    await expect(forecast("costly_hot", "30")).rejects.toMatchObject({ code: "BAD_REQUEST" });
  });

  test("stores no literal", async () => {
    expect(JSON.stringify(await deck.store.prisma.advice.findMany())).not.toContain("private");
  });
});

test("the ranking goes by CPU removed, and leaves out a costly query whose keys never repeat", async () => {
  const ranked = async () => (await deck.api.advisor.opportunities({ name })).items.map(({ id }) => id);
  await expect.poll(ranked, PATIENT).toEqual([ids.costly_hot, ids.costly_other, ids.cheap_hot]);
});

test("a cache with no TTL takes the suggestion within the limit, and keeps its forecast", async () => {
  await deck.api.advisor.configure({ name, stalenessLimit: "1s" });
  const id = ids.cheap_hot;
  const [made, absent] = await deck.api.advisor.create({ caches: [{ id }, { id: 999_999 }] });
  expect([made.error, absent.error]).toEqual([null, expect.stringMatching(/no query/)]);
  expect(await deck.api.caches.get({ id })).toMatchObject({ ttlMs: 1000 });
  await deck.api.advisor.configure({ name, stalenessLimit: "1m" });
  await expect
    .poll(async () => (await deck.api.advisor.advice({ id })).outcome?.expected?.hitRatio, PATIENT)
    .toBeGreaterThan(0.3);
});

describe("autopilot", () => {
  test("in a dry run logs what it would do, and changes nothing", async () => {
    await deck.api.advisor.configure({ name, autopilot: "dry-run", minCores: 1e-7, maxCaches: 2 });
    await expect
      .poll(() => lastEvent("costly_hot", "autopilot"), PATIENT)
      .toMatchObject({ summary: expect.stringMatching(/would create.*forecast is/) });
    expect((await deck.api.advisor.settings({ name })).plan).toHaveLength(2);
    expect(await cachedIds()).toEqual([ids.cheap_hot]);
  });

  test("creates the best caches, with its reason in Activity", async () => {
    await deck.api.advisor.configure({ name, autopilot: "on" });
    await expect.poll(cachedIds, PATIENT).toEqual([ids.cheap_hot, ids.costly_hot, ids.costly_other]);
    expect(await lastEvent("costly_hot", "cache")).toMatchObject({
      actor: "Autopilot",
      summary: expect.stringMatching(/created.*frees/),
    });
  });

  test("retires its own when they are denied, but not a person's, nor one whose retirement was undone", async () => {
    await deck.api.advisor.configure({ name, deny: ["COSTLY_HOT", "cheap_hot"] });
    await expect.poll(cachedIds, PATIENT).toEqual([ids.cheap_hot, ids.costly_other]);
    await deck.api.caches.undo({ id: (await lastEvent("costly_hot", "cache")).id });

    await deck.api.advisor.configure({ name, maxCaches: 0 });
    await expect.poll(cachedIds, PATIENT).toEqual([ids.cheap_hot, ids.costly_hot]);
  });
});

test("a cache shows what happened beside its forecast", async () => {
  const outcome = async () => (await deck.api.advisor.advice({ id: ids.cheap_hot })).outcome;
  await expect.poll(async () => (await outcome()).measured.hitRatio, PATIENT).toBeGreaterThan(0.3);
});

import { connectTo, runSql } from "@cachedeck/lab/servers/client";
import type { MysqlServer } from "@cachedeck/lab/servers/mysql";
import { type ReadysetServer, startReadyset } from "@cachedeck/lab/servers/readyset";
import { afterAll, beforeAll, expect, test } from "vitest";
import { Collector, lookup, mustApply, OPTIONS, ruleFor, ruleOn, startItems, targetOf } from "../contract/harness.ts";
import type { ProxyConnection } from "../engine.ts";
import { connectReadyset } from "./connect.ts";

let mysql: MysqlServer;
let server: ReadysetServer;
let proxy: ProxyConnection;
let collector: Collector;

const open = () => connectReadyset({ ...targetOf(server.url), schema: null }, OPTIONS);

beforeAll(async () => {
  mysql = await startItems();
  await mysql.query("CREATE DATABASE `shop-eu`", "CREATE TABLE `shop-eu`.items AS SELECT * FROM items");
  server = await startReadyset({ backend: mysql });
  proxy = await open();
  collector = new Collector(proxy);
  await collector.poll();
});
afterAll(async () => {
  await proxy.close();
  await Promise.all([server.stop(), mysql.stop()]);
});

async function cached(label: string, rest = {}) {
  await server.query(lookup(label));
  const rule = ruleFor(await collector.variant(label), rest);
  await mustApply(proxy, { action: "create", rule });
  return { rule, ref: (await ruleOn(proxy, rule.digest)).ref };
}

test("finds each query's default schema, and caches it under that one", async () => {
  await server.query(lookup("placed"), "USE `shop-eu`", lookup("placed"));
  const [home, abroad] = [await collector.variant("placed"), await collector.variant("placed", "shop-eu")];
  await mustApply(proxy, { action: "create", rule: ruleFor(abroad) });
  expect(await ruleOn(proxy, abroad.digest)).toMatchObject({ schema: "shop-eu" });
  await server.query(lookup("placed"), lookup("placed"), "USE `shop-eu`", lookup("placed"), lookup("placed"));
  await expect.poll(() => collector.tally(abroad.digest)).toMatchObject({ hits: 1, misses: 2 });
  await expect.poll(() => collector.tally(home.digest)).toMatchObject({ hits: 0, misses: 3 });
  const misplaced = await proxy.apply([{ action: "create", rule: ruleFor(home, { schema: "shop-eu" }) }]);
  expect(misplaced.failures).toMatchObject([{ problem: { code: "other-query" } }]);
});

test("reads in a transaction bypass the cache and are counted as such", async () => {
  const { rule } = await cached("skipping");
  await collector.poll();
  await server.query(...Array(4).fill(lookup("skipping")), "BEGIN", ...Array(5).fill(lookup("skipping")), "COMMIT");
  await expect.poll(() => collector.tally(rule.digest)).toEqual({ hits: 3, misses: 7, bypasses: 5, doubtful: 0 });
});

test("a refresh interval is kept, even one of half the TTL", async () => {
  const { rule, ref } = await cached("refreshed", { ttlMs: 1500, refreshMs: 750 });
  expect(await ruleOn(proxy, rule.digest)).toMatchObject({ ttlMs: 1500, refreshMs: 750, tampered: null });
  const { failures } = await proxy.apply([{ action: "update", ref, rule: { ...rule, refreshMs: 1500 } }]);
  expect(failures).toMatchObject([{ problem: { code: "bad-ttl" } }]);
});

test("a live prepared statement survives a retune and a removal", async () => {
  const { rule, ref } = await cached("bound");
  const app = await connectTo(server.url);
  const execute = async () => (await app.execute(lookup("bound", "?"), [2]))[0];
  expect(await execute()).toEqual([{ bound: 20 }]);
  await mustApply(proxy, { action: "update", ref, rule: { ...rule, ttlMs: 30_000 } });
  expect(await execute()).toEqual([{ bound: 20 }]);
  await mustApply(proxy, { action: "remove", ref: (await ruleOn(proxy, rule.digest)).ref });
  await mysql.query("UPDATE items SET qty = 21 WHERE id = 2");
  expect(await execute()).toEqual([{ bound: 21 }]);
  expect(await ruleOn(proxy, rule.digest)).toMatchObject({ status: "retired" });
  await app.end();
});

test("a cache of ours that was made to serve in transactions shows as tampered", async () => {
  const { rule, ref } = await cached("forced");
  await server.query(`CREATE SHALLOW CACHE POLICY TTL 60 SECONDS ALWAYS ${ref} FROM ${rule.text}`);
  expect((await ruleOn(proxy, rule.digest)).tampered).toContain("always");
  await mustApply(proxy, { action: "release", ref });
  expect(await ruleOn(proxy, rule.digest)).toMatchObject({ cacheId: null, adoptable: false });
});

test("a query that Readyset cannot cache says why", async () => {
  await server.query("SELECT absent FROM items").catch(() => {});
  const variant = await collector.variant("absent");
  expect(variant.unsupported).toContain("Unknown column");
  expect((await proxy.apply([{ action: "create", rule: ruleFor(variant) }])).failures).toMatchObject([
    { problem: { code: "refused" } },
  ]);
});

test("the profile names the accounts that share the node, without our own connection", async () => {
  const app = await connectTo(server.urlFor("mobile"));
  await app.query(lookup("present"));
  await expect.poll(async () => (await proxy.readProfile()).accounts).toEqual(["mobile"]);
  await app.end();
  expect((await proxy.readProfile()).limits).toEqual([]);
});

test("an unknown schema in the address is named as a cause", async () => {
  await expect(connectReadyset({ ...targetOf(server.url), schema: "nowhere" }, OPTIONS)).rejects.toThrow("schema");
});

test("only a retired cache can be dropped, and then a restart does not bring it back", async () => {
  const { rule, ref } = await cached("dropped");
  const restart = async () => {
    await proxy.close();
    await server.restart();
    proxy = await open();
  };
  expect((await proxy.apply([{ action: "drop", ref }])).failures).toMatchObject([{ problem: { code: "not-retired" } }]);
  await mustApply(proxy, { action: "remove", ref });
  await restart();
  await mustApply(proxy, { action: "drop", ref: (await ruleOn(proxy, rule.digest)).ref });
  await restart();
  expect(await proxy.listRules()).not.toContainEqual(expect.objectContaining({ digest: rule.digest }));
  expect(await runSql(server.url, lookup("dropped"))).toEqual([{ dropped: 10 }]);
});

import { setTimeout as sleep } from "node:timers/promises";
import type { CacheRule } from "@cachedeck/core/caches/rule";
import { runSql } from "@cachedeck/lab/servers/client";
import type { MysqlServer } from "@cachedeck/lab/servers/mysql";
import { startProxysql } from "@cachedeck/lab/servers/proxysql";
import { startReadyset } from "@cachedeck/lab/servers/readyset";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import type { ProxyConnection } from "../engine.ts";
import { connectProxysql } from "../proxysql/connect.ts";
import { connectReadyset } from "../readyset/connect.ts";
import { Collector, lookup, mustApply, OPTIONS, ruleFor, ruleOn, startItems, targetOf } from "./harness.ts";

let mysql: MysqlServer;
beforeAll(async () => {
  mysql = await startItems();
});
afterAll(() => mysql.stop());

const ENGINES = [
  {
    product: "ProxySQL",
    connect: connectProxysql,
    async start() {
      const server = await startProxysql({ backends: [mysql], readWriteSplit: true });
      const cacheByHand = ({ digest }: CacheRule) =>
        server.admin(
          `INSERT INTO mysql_query_rules (rule_id,active,digest,cache_ttl) VALUES (50,1,'${digest}',90000)`,
          "LOAD MYSQL QUERY RULES TO RUNTIME",
          "SAVE MYSQL QUERY RULES TO DISK",
        );
      const retuneByHand = (ref: string) =>
        server.admin(
          `UPDATE mysql_query_rules SET cache_ttl=7000 WHERE rule_id=${ref}`,
          "LOAD MYSQL QUERY RULES TO RUNTIME",
        );
      return { server, adminUrl: server.adminUrl, appUrl: server.clientUrl, cacheByHand, retuneByHand };
    },
  },
  {
    product: "Readyset",
    connect: connectReadyset,
    async start() {
      const server = await startReadyset({ backend: mysql });
      const cacheByHand = ({ text }: CacheRule) =>
        server.query(`CREATE SHALLOW CACHE POLICY TTL 90 SECONDS theirs FROM ${text}`);
      const retuneByHand = (ref: string, { text }: CacheRule) =>
        server.query(`CREATE SHALLOW CACHE POLICY TTL 7 SECONDS ${ref} FROM ${text}`);
      return { server, adminUrl: server.url, appUrl: server.url, cacheByHand, retuneByHand };
    },
  },
];

describe.each(ENGINES)("$product", ({ product, connect, start }) => {
  let node: Awaited<ReturnType<typeof start>>;
  let proxy: ProxyConnection;
  let collector: Collector;
  let lastCacheId = 0;

  const open = (options = {}) => connect(targetOf(node.adminUrl), { ...OPTIONS, ...options });
  const call = (sql: string, times = 1) => runSql(node.appUrl, ...Array(times).fill(sql));
  const restock = () => mysql.query("UPDATE items SET qty = qty + 1 WHERE id = 1");
  const liveRules = async ({ digest }: CacheRule) =>
    (await proxy.listRules()).filter((rule) => rule.digest === digest && rule.status === "live");

  async function seen(label: string, rest: Partial<CacheRule> = {}) {
    await call(lookup(label));
    return ruleFor(await collector.variant(label), { cacheId: ++lastCacheId, ...rest });
  }

  async function cached(label: string, rest: Partial<CacheRule> = {}) {
    const rule = await seen(label, rest);
    await mustApply(proxy, { action: "create", rule });
    return { rule, ref: (await ruleOn(proxy, rule.digest)).ref };
  }

  /** Whether a read just after a write still gives the value from before it. */
  async function servesFromCache(label: string) {
    const [before] = await call(lookup(label));
    await restock();
    const [after] = await call(lookup(label));
    return before?.[label] === after?.[label];
  }

  async function restart() {
    await proxy.close();
    await node.server.restart();
    proxy = await open();
    collector.connection = proxy;
  }

  beforeAll(async () => {
    node = await start();
    proxy = await open();
    collector = new Collector(proxy);
    await collector.poll();
  });
  afterAll(async () => {
    await proxy.close();
    await node.server.stop();
  });

  test("describes itself", async () => {
    const profile = await proxy.readProfile();
    expect(profile).toMatchObject({ product, writeBlock: null, hazard: null, flushable: true, peers: [] });
    expect(profile.clientPorts).toEqual([targetOf(node.appUrl).port]);
    expect(profile.traits?.kinds).toEqual(["ttl"]);
    expect(Date.now() - profile.startedAtMs).toBeLessThan(600_000);
  });

  test("turns down a server of another engine", async () => {
    await expect(connect(targetOf(mysql.urlFor("app")), OPTIONS)).rejects.toMatchObject({
      problem: { code: "wrong-engine" },
    });
  });

  test("attaching to a node with earlier calls lists them and makes no spike", async () => {
    await call(lookup("earlier"), 30);
    const { digest } = await collector.variant("earlier");
    await expect.poll(() => collector.tally(digest)).toMatchObject({ misses: 30 });
    const late = new Collector(await open());
    expect(await late.poll()).toMatchObject({ sinceMs: null, deltas: [], restarted: false });
    expect(late.texts.find((text) => text.digest === digest)).toMatchObject({
      lifetimeCalls: 30,
      text: lookup("earlier", "?"),
    });
    expect(await late.poll()).toMatchObject({ deltas: [], texts: [] });
    await late.connection.close();
  });

  test("a poll that was not stored loses nothing", async () => {
    await call(lookup("unstored"), 4);
    await proxy.poll(collector.baseline, new Set());
    const { digest } = await collector.variant("unstored");
    await expect.poll(() => collector.tally(digest)).toMatchObject({ hits: 0, misses: 4 });
  });

  test("reports no literal", async () => {
    await call("SELECT id AS plain FROM items WHERE name = 'hunter2' AND qty > 987654");
    await call("SELECT id AS `it's` FROM items WHERE name = 'hunter2'");
    await call("SELECT /*!50000 'hunter2', */ id FROM items");
    await call("SELECT id FROM items WHERE id = 'hunter2' oops").catch(() => {});
    await collector.variant("plain");
    expect(JSON.stringify(collector.texts)).not.toMatch(/hunter2|987654/);
  });

  test("a cache serves, and its calls and hits are counted exactly", async () => {
    const { rule } = await cached("counted");
    const { cacheId, schema, account, ttlMs } = rule;
    expect(await liveRules(rule)).toMatchObject([{ cacheId, schema, account, ttlMs, refreshMs: null, tampered: null }]);
    await call(lookup("counted", 2), 25);
    await call(lookup("counted", 3), 25);
    await expect.poll(() => collector.tally(rule.digest)).toEqual({ hits: 48, misses: 3, bypasses: 0, doubtful: 0 });
    expect((await collector.poll()).gauges.cacheEntries).toBeGreaterThan(0);
  });

  test("repeating a change makes no second rule", async () => {
    const { rule } = await cached("repeated");
    expect((await mustApply(proxy, { action: "create", rule })).statements).toEqual([]);
    expect(await liveRules(rule)).toHaveLength(1);
  });

  test("a dry run shows the very statements and changes nothing", async () => {
    const rule = await seen("previewed");
    const preview = await proxy.apply([{ action: "create", rule }], { dryRun: true });
    expect(await liveRules(rule)).toEqual([]);
    expect(preview.statements).not.toEqual([]);
    expect(await mustApply(proxy, { action: "create", rule })).toEqual(preview);
  });

  test("lowering a TTL, or removing and re-creating, never serves an entry older than the TTL in force", async () => {
    const lowered = await cached("lowered");
    const recreated = await cached("recreated");
    await call(lookup("recreated"));
    expect(await servesFromCache("lowered")).toBe(true);
    await mustApply(proxy, { action: "remove", ref: recreated.ref });
    await sleep(400);
    await mustApply(
      proxy,
      { action: "update", ref: lowered.ref, rule: { ...lowered.rule, ttlMs: 300 } },
      { action: "create", rule: { ...recreated.rule, ttlMs: 300 } },
    );
    for (const label of ["lowered", "recreated"])
      expect(await call(lookup(label))).toEqual(await mysql.query(lookup(label)));
  });

  test("removing a cache stops it at once", async () => {
    const { rule, ref } = await cached("removed");
    expect(await servesFromCache("removed")).toBe(true);
    await mustApply(proxy, { action: "remove", ref });
    expect(await servesFromCache("removed")).toBe(false);
    expect(await liveRules(rule)).toEqual([]);
  });

  test("a flush empties the cache and keeps the rule", async () => {
    const { ref } = await cached("flushed");
    expect(await servesFromCache("flushed")).toBe(true);
    await proxy.flush(ref);
    expect(await call(lookup("flushed"))).toEqual(await mysql.query(lookup("flushed")));
    expect(await servesFromCache("flushed")).toBe(true);
  });

  test("bad rules are refused one by one, and the good one goes through", async () => {
    const rule = await seen("good");
    const bad = [
      { digest: "" },
      { digest: "0x0000000000000000" },
      { digest: "x' OR 1=1 --" },
      { schema: null },
      { ttlMs: 0 },
      { ttlMs: 1.5 },
      { ttlMs: 400 * 86_400_000 },
      { kind: "deep" as const },
      { text: `${rule.text} FOR UPDATE` },
      { text: "SELECT UUID()" },
      { text: `${rule.text}; DROP TABLE items` },
    ].map((fault) => ({ ...rule, ...fault, cacheId: 999 }));
    const result = await proxy.apply([...bad, rule].map((each) => ({ action: "create", rule: each })));
    expect(result.failures.map(({ change }) => "rule" in change && change.rule)).toEqual(bad);
    expect(await liveRules(rule)).toMatchObject([{ cacheId: rule.cacheId }]);
  });

  test("someone else's cache is listed, left alone, and can be adopted and released", async () => {
    const rule = await seen("theirs");
    await node.cacheByHand(rule);
    const foreign = await ruleOn(proxy, rule.digest);
    expect(foreign).toMatchObject({ cacheId: null, ttlMs: 90_000, adoptable: true });
    const { ref } = foreign;
    const refused = await proxy.apply([
      { action: "create", rule },
      { action: "update", ref, rule },
      { action: "remove", ref },
    ]);
    expect(refused.failures).toHaveLength(3);
    expect(await liveRules(rule)).toEqual([foreign]);

    await mustApply(proxy, { action: "adopt", ref, rule });
    expect(await liveRules(rule)).toMatchObject([{ cacheId: rule.cacheId, ttlMs: 60_000, tampered: null }]);
    await mustApply(proxy, { action: "release", ref: (await ruleOn(proxy, rule.digest)).ref });
    expect(await liveRules(rule)).toMatchObject([{ cacheId: null, ttlMs: 60_000 }]);
    expect(await servesFromCache("theirs")).toBe(true);
  });

  test("another installation leaves our caches alone", async () => {
    const { rule, ref } = await cached("guarded");
    const other = await open({ installationId: "another" });
    expect(await ruleOn(other, rule.digest)).toMatchObject({ cacheId: null });
    expect((await other.apply([{ action: "remove", ref }])).failures).toMatchObject([
      { problem: { code: "not-ours" } },
    ]);
    await other.close();
  });

  test("an edit by hand shows, and an update repairs it", async () => {
    const { rule, ref } = await cached("edited");
    await node.retuneByHand(ref, rule);
    expect(await liveRules(rule)).toMatchObject([{ ttlMs: 7000, tampered: expect.stringContaining("7000 ms") }]);
    await mustApply(proxy, { action: "update", ref, rule });
    expect(await liveRules(rule)).toMatchObject([{ ttlMs: 60_000, tampered: null }]);
  });

  test("an observe-only connection writes nothing", async () => {
    const rule = await seen("observed");
    const observer = await open({ observeOnly: true });
    expect((await observer.readProfile()).writeBlock?.code).toBe("observe-only");
    expect(await observer.apply([{ action: "create", rule }])).toMatchObject({
      statements: [],
      blocked: { code: "observe-only" },
    });
    await expect(observer.flush(null)).rejects.toThrow("observe-only");
    expect(await liveRules(rule)).toEqual([]);
    await observer.close();
  });

  test("after a restart a cache has its latest TTL, a removed one stays removed, and no call is doubled", async () => {
    const kept = await cached("kept");
    const gone = await cached("gone");
    const retuned = { ...kept.rule, ttlMs: 45_000 };
    await mustApply(proxy, { action: "update", ref: kept.ref, rule: retuned }, { action: "remove", ref: gone.ref });
    await call(lookup("kept"), 5);
    await expect.poll(() => collector.tally(kept.rule.digest)).toMatchObject({ hits: 4, misses: 2 });

    await restart();
    await expect.poll(() => liveRules(kept.rule)).toMatchObject([{ ttlMs: 45_000, tampered: null }]);
    expect(await liveRules(gone.rule)).toEqual([]);
    await call(lookup("kept"), 20);
    expect((await collector.poll()).restarted).toBe(true);
    await expect.poll(() => collector.tally(kept.rule.digest)).toMatchObject({ hits: 23, misses: 3 });
  });
});

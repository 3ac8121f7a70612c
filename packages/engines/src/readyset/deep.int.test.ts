import { connectTo } from "@cachedeck/lab/servers/client";
import type { MysqlServer } from "@cachedeck/lab/servers/mysql";
import { findRealProxy } from "@cachedeck/lab/servers/proxy-process";
import { type ReadysetServer, startReadyset } from "@cachedeck/lab/servers/readyset";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { Collector, lookup, mustApply, OPTIONS, ruleFor, ruleOn, startItems, targetOf } from "../contract/harness.ts";
import type { ProxyConnection } from "../engine.ts";
import { connectReadyset } from "./connect.ts";

describe.skipIf(findRealProxy("readyset") === undefined)("a real Readyset that replicates", () => {
  let mysql: MysqlServer;
  let server: ReadysetServer;
  let proxy: ProxyConnection;
  let collector: Collector;

  beforeAll(async () => {
    mysql = await startItems({ args: ["--log-bin"] });
    server = await startReadyset({ backend: mysql, mode: "deep-then-shallow", args: ["--sampler-sample-rate=0"] });
    proxy = await connectReadyset(targetOf(server.url), OPTIONS);
    collector = new Collector(proxy);
    await collector.poll();
  });
  afterAll(async () => {
    await proxy.close();
    await Promise.all([server.stop(), mysql.stop()]);
  });

  async function seen(label: string, sql = lookup(label)) {
    await server.query(sql);
    return ruleFor(await collector.variant(label));
  }

  test("a query is one variant, with the application's text, before and after it is cached", async () => {
    const rule = await seen("single");
    await server.query(lookup("single"));
    await mustApply(proxy, { action: "create", rule });
    await server.query(lookup("single"), lookup("single"));
    await expect.poll(() => collector.tally(rule.digest)).toMatchObject({ hits: 1, misses: 3 });
    expect(collector.texts.filter(({ text }) => text.includes("single"))).toMatchObject([
      { text: lookup("single", "?") },
    ]);
    const { failures } = await proxy.apply([{ action: "create", rule: { ...rule, kind: "deep" } }]);
    expect(failures).toMatchObject([{ problem: { code: "shallow-in-the-way" } }]);
  });

  test("a deep cache builds, follows writes, reports doubtful hits, and its removal breaks no prepared statement", async () => {
    const rule = { ...(await seen("current")), kind: "deep" as const };
    await mustApply(proxy, { action: "create", rule });
    expect(["building", "live"]).toContain((await ruleOn(proxy, rule.digest)).status);
    await expect
      .poll(() => ruleOn(proxy, rule.digest))
      .toMatchObject({ kind: "deep", status: "live", schema: "shop", tampered: null });
    expect((await mustApply(proxy, { action: "create", rule })).statements).toEqual([]);
    await expect
      .poll(
        () =>
          server
            .query(lookup("current"))
            .then(() => collector.tally(rule.digest))
            .then(({ hits }) => hits),
        { timeout: 60_000 },
      )
      .toBeGreaterThan(0);
    const { hits, doubtful } = await collector.tally(rule.digest);
    expect(doubtful).toBe(hits);
    expect((await collector.poll()).gauges.cacheBytes).toBeGreaterThan(0);

    const app = await connectTo(server.url);
    const execute = async () => (await app.execute(lookup("current", "?"), [1]))[0];
    await execute();
    await mysql.query("UPDATE items SET qty = 11 WHERE id = 1");
    await expect.poll(execute).toEqual([{ current: 11 }]);
    await mustApply(proxy, { action: "remove", ref: (await ruleOn(proxy, rule.digest)).ref });
    expect(await execute()).toEqual([{ current: 11 }]);
    await app.end();
  });

  test("a TTL cache never replaces someone else's deep cache of the same query", async () => {
    const rule = await seen("claimed");
    await server.query(`CREATE DEEP CACHE theirs FROM ${lookup("claimed")}`);
    expect((await proxy.apply([{ action: "create", rule }])).failures).toMatchObject([
      { problem: { code: "not-ours" } },
    ]);
    expect(await proxy.listRules()).toContainEqual(
      expect.objectContaining({ ref: "theirs", kind: "deep", adoptable: false, digest: rule.digest }),
    );
  });

  test("a self-join and an unsupported statement are refused as deep caches", async () => {
    const rules = [
      await seen("paired", "SELECT a.qty AS paired FROM items a JOIN items b ON b.id = a.qty WHERE a.id = 1"),
      await seen("rolled", "SELECT RAND() AS rolled FROM items WHERE id = 1"),
    ];
    const { failures } = await proxy.apply(
      rules.map((rule) => ({ action: "create", rule: { ...rule, kind: "deep" } })),
    );
    expect(failures.map(({ problem }) => problem.code)).toEqual(["self-join", "refused"]);
  });

  test("the profile follows replication, and no lag is reported while it is stopped", async () => {
    expect(await proxy.readProfile()).toMatchObject({
      traits: { kinds: ["ttl", "deep"] },
      replication: { state: "running" },
    });
    await server.query("ALTER READYSET STOP REPLICATION");
    await expect.poll(async () => (await proxy.readProfile()).replication?.state).toBe("stopped");
    expect((await collector.poll()).gauges).not.toHaveProperty("replicationLagBytes");
  });
});

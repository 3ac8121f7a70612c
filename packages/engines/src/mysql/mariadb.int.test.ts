import { monitoringGrants } from "@cachedeck/core/backend/grants";
import { judgeQueryCache } from "@cachedeck/core/backend/query-cache";
import { type MysqlServer, startMysql } from "@cachedeck/lab/servers/mysql";
import { afterAll, beforeAll, beforeEach, expect, onTestFinished, test } from "vitest";
import type { BackendConnection } from "../engine.ts";
import { connectMysql } from "./connect.ts";
import { deltaOf, digestOf, OPTIONS, repeat, runTraffic, targetOf } from "./testing.ts";

const PROBE = "SELECT SUM(a.n * b.n) AS probe FROM item a, item b";

let server: MysqlServer;
let connection: BackendConnection;

async function connectAs(user: string, options: { manageQueryCache?: boolean; observeOnly?: boolean }) {
  const grants = monitoringGrants({ product: "MariaDB", user, ...options });
  await server.query(...grants.replace("<password in quotes>", "'pw'").split("\n"));
  return connectMysql(targetOf(server.monitorUrl, { user, password: "pw" }), { ...OPTIONS, ...options });
}

beforeAll(async () => {
  server = await startMysql({ flavour: "mariadb", args: ["--performance-schema=ON"] });
  await server.query("CREATE TABLE item (n INT) SELECT seq AS n FROM seq_1_to_100");
  connection = await connectAs("manager", { manageQueryCache: true });
});
beforeEach(async () => {
  await connection.changeSetting("query_cache_size", "8");
  await connection.changeSetting("query_cache_type", "ON");
  await connection.flush(null);
});
afterAll(async () => {
  await connection?.close();
  await server?.stop();
});

test("says what MariaDB cannot measure, and offers its query cache's settings", async () => {
  const profile = await connection.readProfile();
  expect(profile).toMatchObject({ product: "MariaDB", flushable: true, settings: [{ value: "ON" }, { value: "8" }] });
  expect(profile.limits.map(({ code }) => code)).toEqual(["no-cpu-time", "no-histograms", "prepared-unattributed"]);
});

test("counts by query and sees transactions, with CPU and p95 unknown", async () => {
  await connection.changeSetting("query_cache_type", "OFF");
  const fresh = await connectMysql(targetOf(server.monitorUrl), OPTIONS);
  const first = await connection.poll(null);
  await runTraffic(server, ["BEGIN", ...repeat("SELECT n AS inside FROM item", 4), "COMMIT"]);
  const poll = await fresh.poll(first.baseline);
  await fresh.close();
  const digest = digestOf(poll, "inside");
  expect(deltaOf(poll, digest)).toMatchObject({ executions: 4, rowsSent: 400, cpuUs: null, histogram: null });
  expect(poll.inTransaction).toMatchObject([{ digest }]);
  expect(poll.counters.hits).toBeUndefined();
  expect(judgeQueryCache(poll.counters, poll.gauges).verdict).toBe("off");
});

test("hits are counted once among the selects, and a cache that hits is helping", async () => {
  const first = await connection.poll(null);
  await runTraffic(server, repeat(PROBE, 1200));
  const { counters, gauges } = await connection.poll(first.baseline);
  expect(counters).toMatchObject({ hits: 1199, cacheStores: 1, cacheInvalidations: 0 });
  expect(counters.cacheLookups).toBeLessThan(1220);
  expect(counters.cacheLockWaitUs).toBeGreaterThan(0);
  expect(counters.selectTimeUs).toBeGreaterThan(0);
  expect(counters.selectRowsExamined).toBeGreaterThanOrEqual(200);
  expect(gauges).toMatchObject({ cacheEntries: 1, cacheLimitBytes: 8 * 2 ** 20 });
  const { cacheLockWaitUs: _, ...untimed } = counters;
  expect(judgeQueryCache(untimed, gauges).verdict).toBe("helping");
});

test("a write shows as invalidations, and a cache that never hits is hurting", async () => {
  const first = await connection.poll(null);
  const distinct = Array.from({ length: 1000 }, (_, n) => `SELECT n FROM item WHERE n = ${n}`);
  await runTraffic(server, [...distinct, "INSERT INTO item VALUES (0)"]);
  const { counters, gauges } = await connection.poll(first.baseline);
  expect(counters).toMatchObject({ hits: 0, cacheStores: 1000, cacheInvalidations: 1000 });
  expect(judgeQueryCache(counters, gauges).verdict).toBe("hurting");
});

test("FLUSH STATUS makes no spike, and a flush empties the cache", async () => {
  await runTraffic(server, repeat(PROBE, 50));
  const first = await connection.poll(null);
  await server.query("FLUSH STATUS");
  await runTraffic(server, repeat(PROBE, 3));
  expect(await connection.flush(null)).toEqual(["RESET QUERY CACHE"]);
  const { counters, gauges } = await connection.poll(first.baseline);
  expect([counters.hits, gauges.cacheEntries]).toEqual([3, 0]);
  expect(counters.selects).toBeLessThan(20);
});

test.for([
  ["query_cache_type", "ON; DROP TABLE item"],
  ["query_cache_size", "-1"],
  ["query_cache_size", "99999"],
  ["max_connections", "1"],
] as const)("refuses %s = %s", async ([name, value]) => {
  await expect(connection.changeSetting(name, value)).rejects.toMatchObject({ problem: { code: "invalid-setting" } });
});

test.for([
  ["missing-grant", {}],
  ["observe-only", { observeOnly: true }],
] as const)("changes are refused with %s", async ([code, options]) => {
  const limited = await connectAs(code, options);
  await expect(limited.changeSetting("query_cache_type", "OFF")).rejects.toMatchObject({ problem: { code } });
  await expect(limited.flush(null)).rejects.toMatchObject({ problem: { code } });
  await limited.close();
});

test("with performance_schema off it still connects, and has figures for the whole server", async () => {
  const blind = await startMysql({ flavour: "mariadb", args: ["--performance-schema=OFF"] });
  onTestFinished(() => blind.stop());
  const limited = await connectMysql(targetOf(blind.monitorUrl), OPTIONS);
  expect((await limited.readProfile()).limits).toMatchObject([{ code: "performance-schema-off" }]);
  const first = await limited.poll(null);
  await runTraffic(blind, repeat("SELECT 1", 30));
  const poll = await limited.poll(first.baseline);
  expect(poll.deltas).toEqual([]);
  expect(poll.counters.selects).toBeGreaterThanOrEqual(30);
  await limited.close();
});

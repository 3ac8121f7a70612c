import { afterAll, beforeAll, beforeEach, expect, onTestFinished, test } from "vitest";
import { type MysqlServer, startMysql } from "../servers/mysql.ts";
import { type ProxysqlServer, startProxysql } from "../servers/proxysql.ts";
import { loadShop } from "./load.ts";
import { SIZES } from "./schema.ts";
import { startTraffic, type TrafficOptions } from "./traffic.ts";
import { WORKLOAD } from "./workload.ts";

let mysql: MysqlServer;
let proxy: ProxysqlServer;

beforeAll(async () => {
  mysql = await startMysql();
  await loadShop(mysql);
  proxy = await startProxysql({ backends: [mysql], readWriteSplit: true });
});
afterAll(() => Promise.all([proxy.stop(), mysql.stop()]));
beforeEach(async () => void (await proxy.admin("TRUNCATE TABLE stats_mysql_query_digest")));

function start(options: Partial<TrafficOptions>) {
  const traffic = startTraffic({ urls: [proxy.clientUrl], qps: 2000, ...options });
  onTestFinished(async () => void (await traffic.stop()));
  return traffic;
}

async function counted(where = "1") {
  const [row] = await proxy.admin(`SELECT total(count_star) AS n FROM stats_mysql_query_digest WHERE ${where}`);
  return Number(row?.n);
}

test("loading a loaded shop changes nothing", async () => {
  await loadShop(mysql);
  expect(await mysql.query("SELECT COUNT(*) AS n FROM products")).toEqual([{ n: SIZES.products }]);
});

test("every one of 40 or more shapes runs without an error", async () => {
  const activities = Object.values(WORKLOAD).flat();
  expect(activities.length).toBeGreaterThanOrEqual(40);
  for (const { shapes } of activities) {
    const names = shapes.map(({ name }) => name);
    const { byShape, lastError } = await start({ only: [names.at(1) ?? names.join()], limit: 1 }).finished;
    expect({ names: Object.keys(byShape), lastError }).toEqual({ names, lastError: null });
  }
});

test("a seed repeats its calls, the tally equals the proxy's count, and the storefront only reads", async () => {
  const run = () => start({ only: ["storefront"], seed: 7, limit: 150 }).finished;
  const first = await run();
  expect(await run()).toEqual(first);
  expect(first).toMatchObject({ calls: 150, errors: 0 });
  await expect.poll(() => counted()).toBe(300);
  expect(await counted("digest_text NOT LIKE 'SELECT%' AND digest_text NOT LIKE 'WITH%'")).toBe(0);
});

test("a unique comment stops a cache from hitting", async () => {
  await proxy.admin(
    "INSERT INTO mysql_query_rules (rule_id,active,match_digest,cache_ttl) VALUES (-1,1,'FROM settings',60000)",
    "LOAD MYSQL QUERY RULES TO RUNTIME",
  );
  await start({ only: ["settings"], limit: 1 }).finished;
  const traffic = start({ only: ["settings"], limit: 20 });
  traffic.setUniqueComment("settings");
  await traffic.finished;
  await start({ only: ["settings"], limit: 5 }).finished;
  await expect.poll(() => Promise.all([counted("hostgroup = -1"), counted()])).toEqual([5, 26]);
});

test("traffic counts errors while its proxy is down, and carries on when it is back", async () => {
  const traffic = start({ only: ["product-page"], qps: 200 });
  await expect.poll(() => traffic.tally().calls).toBeGreaterThan(0);
  await proxy.kill();
  await expect.poll(() => traffic.tally().errors).toBeGreaterThan(3);
  const { calls } = traffic.tally();
  await proxy.restart();
  await expect.poll(() => traffic.tally().calls).toBeGreaterThan(calls);
});

test("a bad rate, name or list of addresses is refused", () => {
  expect(() => start({ qps: Number.NaN })).toThrow("The rate must be");
  expect(() => start({ only: ["nothing"] })).toThrow("No account or shape is named nothing");
  expect(() => start({ urls: [] })).toThrow("at least one address");
});

import { afterAll, beforeAll, expect, test } from "vitest";
import { type DemoFleet, startDemoFleet } from "./demo.ts";
import { runSql } from "./servers/client.ts";

let fleet: DemoFleet;

beforeAll(async () => {
  fleet = await startDemoFleet();
});
afterAll(() => fleet.stop());

test("the shop's traffic reaches both proxies, and its prepared statements reach Readyset", async () => {
  for (const proxy of fleet.shop.proxies) {
    const hostgroups = () => proxy.admin("SELECT DISTINCT hostgroup FROM stats_mysql_query_digest ORDER BY 1");
    await expect.poll(hostgroups).toEqual([{ hostgroup: "10" }, { hostgroup: "20" }]);
  }
  await expect
    .poll(async () => (await fleet.shop.readyset.query("SHOW PROXIED QUERIES")).map((row) => row.query))
    .toContain("SELECT name, description, price FROM products WHERE id = $1");
  expect(fleet.shop.traffic.tally().lastError).toBeNull();
});

test("the outlet's query cache is hit", async ({ skip }) => {
  const url = fleet.clusters.find(({ name }) => name === "outlet")?.nodes[0]?.url ?? skip("MariaDB is not installed.");
  const hits = async () => Number((await runSql(url, "SHOW GLOBAL STATUS LIKE 'Qcache_hits'"))[0]?.Value);
  await expect.poll(hits).toBeGreaterThan(0);
});

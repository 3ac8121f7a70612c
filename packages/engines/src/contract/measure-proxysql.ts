// Prints what the adapter costs a real ProxySQL, in CPU time from Linux's scheduler statistics.
import { serialize } from "node:v8";
import type { RuleChange } from "@cachedeck/core/caches/rule";
import { cpuMsOf, percentile } from "@cachedeck/lab/bench/measurement";
import { connectTo } from "@cachedeck/lab/servers/client";
import { startProxysql } from "@cachedeck/lab/servers/proxysql";
import { connectProxysql } from "../proxysql/connect.ts";
import { Collector, mustApply, OPTIONS, ruleFor, targetOf } from "./harness.ts";

const COLUMNS =
  "id, customer_id, status, total, currency, created_at, updated_at, shipped_at, address_id, coupon_id, note";
const LANES = 4;

const server = await startProxysql({ backends: [] });
const pid = server.pid ?? 0;
if (!server.real) throw new Error("Set PROXYSQL_BIN: the stand-in's cost says nothing about ProxySQL.");
// The proxy answers by itself, and still books a digest for each statement.
await server.admin(
  "INSERT INTO mysql_query_rules (rule_id,active,OK_msg) VALUES (1,1,'ok')",
  "LOAD MYSQL QUERY RULES TO RUNTIME",
  "SAVE MYSQL QUERY RULES TO DISK",
);
const proxy = await connectProxysql(targetOf(server.adminUrl), OPTIONS);
const collector = new Collector(proxy);
const apps = await Promise.all(Array.from({ length: LANES }, () => connectTo(server.clientUrl)));

async function callEach(digests: number): Promise<void> {
  await Promise.all(
    apps.map(async (app, lane) => {
      for (let n = lane; n < digests; n += LANES) {
        await app.query(
          `SELECT ${COLUMNS} FROM orders_${n} WHERE customer_id = 7 AND status IN ('new', 'paid') ORDER BY id LIMIT 20`,
        );
      }
    }),
  );
}

async function report(
  label: string,
  runs: number,
  act: (run: number) => Promise<unknown>,
  arrange?: () => Promise<unknown>,
): Promise<void> {
  const samples: { cpu: number; wall: number }[] = [];
  for (let run = 0; run < runs; run++) {
    await arrange?.();
    const [cpu, wall] = [cpuMsOf(pid), performance.now()];
    await act(run);
    samples.push({ wall: performance.now() - wall, cpu: cpuMsOf(pid) - cpu });
  }
  const median = (field: "cpu" | "wall"): number =>
    percentile(
      samples.map((sample) => sample[field]),
      0.5,
    );
  console.log(`${label}: ${median("cpu")} ms of proxy CPU, ${median("wall")} ms elapsed`);
}

function create(cacheId: number): RuleChange[] {
  return collector.texts
    .slice(cacheId, cacheId + 1)
    .map((text) => ({ action: "create", rule: ruleFor(text, { cacheId }) }));
}

await callEach(1000);
await collector.poll();
await report(
  "poll, 1,000 active digests",
  21,
  () => collector.poll(),
  () => callEach(1000),
);
await report("create one rule, among up to 20", 21, (run) => mustApply(proxy, ...create(run)));
await report("read the profile", 21, () => proxy.readProfile());
await report("list 21 rules", 21, () => proxy.listRules());
await mustApply(proxy, ...Array.from({ length: 500 }, (_, index) => create(100 + index)).flat());
await report("create one rule, among 500", 11, (run) => mustApply(proxy, ...create(700 + run)));
await report("list 500 rules", 11, () => proxy.listRules());
await mustApply(proxy, ...(await proxy.listRules()).map(({ ref }): RuleChange => ({ action: "remove", ref })));

await callEach(200_000);
await collector.poll();
await report(
  "poll, 200,000 active digests",
  3,
  () => collector.poll(),
  () => callEach(200_000),
);
const { minIntervalMs, baseline } = await collector.poll();
const counted = collector.deltas.reduce((sum, { misses }) => sum + misses, 0);
console.log(`then polls every ${minIntervalMs} ms, with a baseline of ${serialize(baseline).length} bytes`);
console.log(`calls counted: ${counted} of ${21 * 1000 + 4 * 200_000}`);

await Promise.all([proxy.close(), ...apps.map((app) => app.end())]);
await server.stop();

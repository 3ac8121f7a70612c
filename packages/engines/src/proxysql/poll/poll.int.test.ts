import { connectTo, runSql } from "@cachedeck/lab/servers/client";
import type { MysqlServer } from "@cachedeck/lab/servers/mysql";
import { programPath } from "@cachedeck/lab/servers/programs";
import { type ProxysqlServer, startProxysql } from "@cachedeck/lab/servers/proxysql";
import { runProgram } from "@cachedeck/lab/system/child";
import { afterAll, beforeAll, expect, test } from "vitest";
import { Collector, lookup, mustApply, OPTIONS, ruleFor, startItems, targetOf } from "../../contract/harness.ts";
import { connectProxysql } from "../connect.ts";

let mysql: MysqlServer;
let server: ProxysqlServer;
let collector: Collector;

beforeAll(async () => {
  mysql = await startItems();
  server = await startProxysql({ backends: [mysql], readWriteSplit: true });
  collector = new Collector(await connectProxysql(targetOf(server.adminUrl), OPTIONS));
  await collector.poll();
});
afterAll(async () => {
  await collector.connection.close();
  await Promise.all([server.stop(), mysql.stop()]);
});

const call = (sql: string, times = 1) => runSql(server.clientUrl, ...Array(times).fill(sql));

async function cache(label: string) {
  const variant = await collector.variant(label);
  await mustApply(collector.connection, { action: "create", rule: ruleFor(variant) });
  collector.keep.add(variant.digest);
  return variant.digest;
}

test("under sysbench, polled all the while, calls and hits equal the proxy's own counts", async () => {
  const program = await programPath("sysbench");
  const sysbench = (...args: string[]) => {
    const { host, port, user, password } = targetOf(server.clientUrl);
    const login = [
      `--mysql-host=${host}`,
      `--mysql-port=${port}`,
      `--mysql-user=${user}`,
      `--mysql-password=${password}`,
    ];
    return runProgram(program, [
      "oltp_point_select",
      ...login,
      "--mysql-db=shop",
      "--table-size=10",
      "--db-ps-mode=disable",
      ...args,
    ]);
  };
  await mysql.query(
    "CREATE TABLE sbtest1 (id INT PRIMARY KEY, c TEXT)",
    "INSERT INTO sbtest1 SELECT id, name FROM items",
  );
  await sysbench("--events=100", "run");
  const digest = await cache("c");

  let running = true;
  const run = sysbench("--events=10000", "--time=60", "--threads=4", "run").finally(() => {
    running = false;
  });
  while (running) await collector.poll();
  await run;

  const rows = await server.admin<{ hostgroup: string; count_star: string }>(
    `SELECT hostgroup,count_star FROM stats_mysql_query_digest WHERE digest='${digest}' ORDER BY hostgroup`,
  );
  expect(rows.map(({ hostgroup }) => hostgroup)).toEqual(["-1", "20"]);
  const { hits, misses } = await collector.tally(digest);
  expect([hits, misses]).toEqual(rows.map((row) => Number(row.count_star)));
  expect(hits + misses).toBe(10_100);
  expect(hits).toBeGreaterThan(9000);
});

test("another tool's reset loses only the calls that the proxy forgot", async () => {
  await call(lookup("forgotten"));
  await call(lookup("wiped"), 5);
  const { digest } = await collector.variant("wiped");
  await call(lookup("wiped"), 2);
  await server.admin("SELECT 1 FROM stats_mysql_query_digest_reset LIMIT 1");
  await call(lookup("wiped"), 9);
  expect((await collector.poll()).restarted).toBe(false);
  expect(await collector.tally(digest)).toMatchObject({ misses: 14 });
});

test("a prepared query is flagged, and its prepares are doubtful", async () => {
  await call(lookup("bound"));
  const digest = await cache("bound");
  expect(await collector.variant("bound")).toMatchObject({ prepared: false });
  const app = await connectTo(server.clientUrl);
  for (const id of [1, 1, 1]) await app.execute(lookup("bound", "?"), [id]);
  await app.end();
  expect(await collector.tally(digest)).toMatchObject({ hits: 0, misses: 5, doubtful: 1 });
  expect(await collector.variant("bound")).toMatchObject({ prepared: true });
});

test("hits inside a transaction, booked as misses, are doubtful", async () => {
  await call(lookup("wrapped"));
  const digest = await cache("wrapped");
  await runSql(server.clientUrl, "BEGIN", ...Array(6).fill(lookup("wrapped")), "COMMIT");
  expect(await collector.tally(digest)).toMatchObject({ hits: 0, misses: 7, doubtful: 5 });
  const others = collector.deltas.filter((delta) =>
    collector.texts.some((text) => text.digest === delta.digest && text.text === "BEGIN"),
  );
  expect(others).toMatchObject([{ doubtful: 0 }]);
});

// With PROXYSQL_BIN set these run against the real program, which is what keeps the stand-in honest.
import { isDeepStrictEqual } from "node:util";
import type { Connection } from "mysql2/promise";
import { afterAll, beforeAll, beforeEach, expect, onTestFinished, test } from "vitest";
import { connectTo, runSql } from "../../servers/client.ts";
import { type MysqlServer, startMysql } from "../../servers/mysql.ts";
import { type ProxysqlServer, startProxysql, startProxysqlCluster } from "../../servers/proxysql.ts";

const READ = "SELECT qty FROM items WHERE id=1";
const DIGEST = "0x5E3499DE20F9436E";
const LOAD = "LOAD MYSQL QUERY RULES TO RUNTIME";

let mysql: MysqlServer;
let proxy: ProxysqlServer;

beforeAll(async () => {
  mysql = await startMysql();
  await mysql.query("CREATE TABLE items (id INT PRIMARY KEY, qty INT)");
  proxy = await startProxysql({ backends: [mysql], readWriteSplit: true });
});
afterAll(() => Promise.all([proxy.stop(), mysql.stop()]));
beforeEach(async () => {
  await mysql.query("REPLACE INTO items VALUES (1, 10)");
  await proxy.admin(
    "LOAD MYSQL QUERY RULES FROM DISK",
    LOAD,
    "LOAD MYSQL VARIABLES FROM DISK",
    "LOAD MYSQL VARIABLES TO RUNTIME",
    "PROXYSQL FLUSH QUERY CACHE",
    "TRUNCATE TABLE stats_mysql_query_digest",
  );
});

function addRule(columns: Record<string, string | number> = {}, server = proxy) {
  const row = { rule_id: -1, active: 1, digest: DIGEST, cache_ttl: 60_000, ...columns };
  const values = Object.values(row).map((value) => `'${value}'`);
  return server.admin(`INSERT INTO mysql_query_rules (${Object.keys(row)}) VALUES (${values})`, LOAD);
}

async function open(url = proxy.clientUrl): Promise<Connection> {
  const connection = await connectTo(url);
  onTestFinished(() => connection.destroy());
  return connection;
}

const ask = (...statements: string[]) => runSql(proxy.clientUrl, ...statements);
const repeats = async (sql: string) => isDeepStrictEqual(await ask(sql), await ask(sql));
const ruleIds = async (table: string, server = proxy) =>
  (await server.admin(`SELECT rule_id FROM ${table} ORDER BY rule_id`)).map((row) => Number(row.rule_id));

async function expectCalls(expected: Record<number, number>) {
  const sql = `SELECT hostgroup, count_star FROM stats_mysql_query_digest WHERE digest='${DIGEST}'`;
  const read = async () =>
    Object.fromEntries((await proxy.admin(sql)).map((row) => [row.hostgroup, Number(row.count_star)]));
  await expect.poll(read).toEqual(expected);
}

test("a write does not invalidate an entry, and hits carry no time or rows", async () => {
  await addRule();
  expect(await ask(READ, "UPDATE items SET qty=11", READ)).toEqual([{ qty: 10 }]);
  await expectCalls({ [-1]: 1, 20: 1 });
  expect(await proxy.admin("SELECT sum_time, sum_rows_sent FROM stats_mysql_query_digest WHERE hostgroup=-1")).toEqual([
    { sum_time: "0", sum_rows_sent: "0" },
  ]);
  expect(await runSql(proxy.urlFor("mobile"), READ)).toEqual([{ qty: 11 }]);
});

test("a rolled-back value reaches other connections, and a hit in a transaction looks like a miss", async () => {
  await addRule();
  await ask("BEGIN", "UPDATE items SET qty=99", READ, READ, "ROLLBACK");
  await expectCalls({ 10: 2 });
  expect(await ask(READ)).toEqual([{ qty: 99 }]);
});

test("the time zone is not in the key", async () => {
  await addRule({ digest: "", match_digest: "FROM_UNIXTIME" });
  const sql = "SELECT HOUR(FROM_UNIXTIME(86400)) AS hour";
  expect(await ask("SET time_zone='+09:00'", sql)).toEqual([{ hour: 9 }]);
  expect(await ask("SET time_zone='+00:00'", sql)).toEqual([{ hour: 9 }]);
});

test("a digest that does not parse caches everything, UUID() included", async () => {
  await addRule({ digest: "zzz" });
  expect(await repeats("SELECT UUID()")).toBe(true);
});

test("with digests off, only match_pattern keeps a rule narrow", async () => {
  await addRule({ match_pattern: "RAND" });
  expect(await repeats("SELECT RAND()")).toBe(false);
  await proxy.admin("SET mysql-query_digests='false'", "LOAD MYSQL VARIABLES TO RUNTIME");
  // The real one compares a leftover value in place of the digest, so it skips the condition only in some sessions.
  if (!proxy.real) await expect.poll(() => repeats("SELECT RAND()")).toBe(true);
  expect(await repeats("SELECT UUID()")).toBe(false);
});

test("a long SELECT shares its digest with its locking twin", async () => {
  const long = `SELECT ${Array.from({ length: 300 }, (_, index) => `qty AS c${index}`)} FROM items`;
  await ask(long, `${long} FOR UPDATE`);
  const sql =
    "SELECT COUNT(DISTINCT digest) d, SUM(count_star) n, MAX(length(digest_text)) l FROM stats_mysql_query_digest";
  await expect.poll(() => proxy.admin(sql)).toEqual([{ d: "1", n: "2", l: "2048" }]);
});

test("apply=1 moves misses from the reader to the writer, and a rule behind one never fires", async () => {
  await addRule({ rule_id: 300 });
  await ask(READ, READ);
  await addRule({ apply: 1 });
  await ask(READ, READ);
  await expectCalls({ [-1]: 1, 10: 1, 20: 2 });
});

test("prepared statements and cache_empty_result=0 are never cached", async () => {
  await addRule();
  const connection = await open();
  for (let run = 0; run < 3; run++) await connection.execute("SELECT qty FROM items WHERE id=?", [1]);
  await expectCalls({ 20: 4 });
  await addRule({ rule_id: 1, cache_empty_result: 0 });
  await ask(READ, READ);
  await expectCalls({ 20: 6 });
});

test("a LOAD publishes someone else's edit, even a rolled-back one, and a restart loses what was not saved", async () => {
  await proxy.admin("BEGIN", "INSERT INTO mysql_query_rules (rule_id,active) VALUES (7,1)", "ROLLBACK");
  await addRule();
  expect(await ruleIds("runtime_mysql_query_rules")).toEqual([-1, 7, 100, 200]);
  await proxy.restart();
  expect(await ruleIds("runtime_mysql_query_rules")).toEqual([100, 200]);
});

test("in a cluster, a LOAD erases a peer's inactive rule from memory and reaches its disk", async () => {
  const [writer, peer] = (await startProxysqlCluster({ backends: [mysql] })) as [ProxysqlServer, ProxysqlServer];
  onTestFinished(async () => void (await Promise.all([writer.stop(), peer.stop()])));
  await peer.admin("INSERT INTO mysql_query_rules (rule_id,active) VALUES (7,0)");
  await addRule({}, writer);
  await expect.poll(() => ruleIds("disk.mysql_query_rules", peer)).toEqual([-1]);
  expect(await ruleIds("mysql_query_rules", peer)).toEqual([-1]);
  expect(await ruleIds("disk.mysql_query_rules", writer)).toEqual([]);
});

test("the admin port ignores a backslash before a quote, resets on a mere mention, and calls every error 1045", async () => {
  const admin = await open(proxy.adminUrl);
  const [rows] = await admin.query("SELECT rule_id FROM mysql_query_rules WHERE comment = 'x\\' OR 1=1 --'");
  expect(rows).toHaveLength(2);
  await ask(READ);
  await expectCalls({ 20: 1 });
  await admin.query("SELECT 'stats_mysql_query_digest_reset'");
  await expectCalls({});
  await expect(admin.query("SELECT NOW()")).rejects.toMatchObject({ errno: 1045 });
  await expect(runSql(proxy.statsUrl, "SELECT 1 FROM mysql_query_rules")).rejects.toThrow("no such table");
});

test("a frozen proxy answers once it is thawed", async () => {
  proxy.freeze();
  let answered = false;
  const asking = ask(READ).finally(() => {
    answered = true;
  });
  await mysql.query("DO SLEEP(0.1)");
  expect(answered).toBe(false);
  proxy.thaw();
  expect(await asking).toEqual([{ qty: 10 }]);
});

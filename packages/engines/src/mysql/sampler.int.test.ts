import { connectTo } from "@cachedeck/lab/servers/client";
import { type MysqlServer, startMysql } from "@cachedeck/lab/servers/mysql";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import type { BackendConnection } from "../engine.ts";
import { connectMysql } from "./connect.ts";
import { FLAVOUR, OPTIONS, repeat, runTraffic, targetOf } from "./testing.ts";

const SALT = new Uint8Array([1, 2, 3]);

describe.each([FLAVOUR, "mariadb"])("sampling on %s", (flavour) => {
  let server: MysqlServer;
  let connection: BackendConnection;
  const executionsOf = (sample) =>
    sample.statements.flatMap(({ executions }) => executions).sort((a, b) => a.atMs - b.atMs);

  beforeAll(async () => {
    const args = ["--performance-schema=ON", "--performance-schema-events-statements-history-long-size=200"];
    server = await startMysql({ flavour, args });
    await server.query("CREATE TABLE t (id INT PRIMARY KEY)");
    connection = await connectMysql(targetOf(server.monitorUrl), OPTIONS);
    await connection.sample(SALT);
  });

  afterAll(async () => {
    await connection?.close();
    await server?.stop();
  });

  test("gives each select once, as a hash that tells values and comments apart", async () => {
    const before = await connection.sample(SALT);
    const client = await connectTo(server.urlFor("app"));
    const select = (value) => `SELECT id FROM t WHERE '${value}' = ''`;
    for (const sql of [select("private"), select("private"), select("other"), `/* a */ ${select("private")} /* b */`]) {
      await client.query(sql);
    }
    await client.ping();
    const sample = await connection.sample(SALT);
    await client.end();

    const [first, same, other, commented, ...rest] = executionsOf(sample);
    expect(rest).toEqual([]);
    expect(sample.fromMs).toBe(before.toMs);
    expect(same).toMatchObject({ key: first.key, account: "app", cut: false, warned: false, inTransaction: false });
    expect(new Set([first.key, other.key, commented.key]).size).toBe(3);
    expect(commented.bareKey).toBe(first.key);
    expect(JSON.stringify(sample)).not.toContain("private");
    expect(executionsOf(await connection.sample(SALT))).toEqual([]);
  });

  test("survives bytes that are not text", async () => {
    await runTraffic(server, ["SET NAMES latin1", "/* é */ SELECT _binary'ÿ\u0000😀' FROM t"]);
    expect(executionsOf(await connection.sample(SALT))).toHaveLength(1);
  });

  test("leaves a gap when the history has turned over", async () => {
    const before = await connection.sample(SALT);
    await runTraffic(server, repeat("SELECT id FROM t", 300));
    expect((await connection.sample(SALT)).fromMs).toBeGreaterThan(before.toMs);
  });

  test("reads nothing for a node whose sampling is not enabled", async () => {
    const other = await connectMysql(targetOf(server.monitorUrl), { ...OPTIONS, enableSampling: false });
    expect(await other.sample(SALT)).toBeNull();
    await other.close();
  });
});

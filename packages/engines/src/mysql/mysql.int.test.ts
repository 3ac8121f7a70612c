import { deserialize, serialize } from "node:v8";
import { monitoringGrants } from "@cachedeck/core/backend/grants";
import { rowIn, tableOf, withRows } from "@cachedeck/core/counters/table";
import { type BackendPoll, OTHER_DIGEST } from "@cachedeck/core/fleet/poll";
import { quantileMs } from "@cachedeck/core/history/distribution";
import type { Histogram } from "@cachedeck/core/history/sample";
import { connectTo } from "@cachedeck/lab/servers/client";
import { type MysqlServer, startMysql } from "@cachedeck/lab/servers/mysql";
import { startProxysql } from "@cachedeck/lab/servers/proxysql";
import { afterAll, beforeAll, beforeEach, describe, expect, onTestFinished, test, vi } from "vitest";
import type { ConnectOptions } from "../engine.ts";
import { openSession } from "../wire/session.ts";
import { connectMysql } from "./connect.ts";
import { DIGEST_FIELDS, keyOf } from "./digests.ts";
import { scanHistograms } from "./histogram-reads.ts";
import type { Baseline } from "./poll.ts";
import { deltaOf, digestOf, FLAVOUR, OPTIONS, repeat, runTraffic, targetOf, withHistogramsDue } from "./testing.ts";

const DIGESTS_SIZE = 200;
const TRUNCATE = "TRUNCATE performance_schema.events_statements_summary_by_digest";
const PROBE = "SELECT name AS probe FROM item WHERE name <> 'top secret'";

let server: MysqlServer;

beforeAll(async () => {
  server = await startMysql({ flavour: FLAVOUR, args: [`--performance-schema-digests-size=${DIGESTS_SIZE}`] });
  await server.query("CREATE TABLE item (id INT PRIMARY KEY, name TEXT)", "INSERT INTO item VALUES (1, 'a'), (2, 'b')");
});
beforeEach(() => server.query(TRUNCATE));
afterAll(() => server?.stop());

async function connect(options: Partial<ConnectOptions> = {}, url = server.monitorUrl) {
  const connection = await connectMysql(targetOf(url), { ...OPTIONS, ...options });
  onTestFinished(() => connection.close());
  return connection;
}

/** A connection whose first poll comes after five runs of the probe. */
async function attach() {
  const connection = await connect();
  await runTraffic(server, repeat(PROBE, 5));
  const first = await connection.poll(null);
  const digest = digestOf(first, "probe");
  return { connection, first, digest, probe: (poll: BackendPoll) => deltaOf(poll, digest) };
}

const total = (histogram?: Histogram | null) => histogram?.values().reduce((sum, count) => sum + count, 0);
const limitsOf = async (connection: Awaited<ReturnType<typeof connect>>) =>
  (await connection.readProfile()).limits.map(({ code }) => code).filter((code) => code !== "prepared-unattributed");
const switchCpuOff = () =>
  server.query(
    "UPDATE performance_schema.setup_consumers SET ENABLED = 'NO' WHERE NAME LIKE '%cpu' OR NAME LIKE '%long'",
  );

describe("connecting", () => {
  test("an account made with the grants that we show has no limits", async () => {
    await switchCpuOff();
    const [create = "", ...grants] = monitoringGrants({ product: "MySQL", user: "o'dd`one" }).split("\n");
    const [created] = await server.query(create);
    await server.query(...grants);
    const login = { user: "o'dd`one", password: String(created?.["generated password"]) };
    const connection = await connectMysql(targetOf(server.monitorUrl, login), OPTIONS);
    expect(await connection.readProfile()).toMatchObject({
      product: "MySQL",
      clientPorts: [server.port],
      settings: [],
    });
    expect(await limitsOf(connection)).toEqual([]);
    await expect(connection.flush(null)).rejects.toMatchObject({ problem: { code: "no-query-cache" } });
    await connection.close();
  });

  test("a missing grant is named, and lesser ones become limits", async () => {
    await switchCpuOff();
    await server.query("CREATE USER bare IDENTIFIED BY 'pw'");
    const url = `mysql://bare:pw@${server.host}:${server.port}`;
    await expect(connect({}, url)).rejects.toMatchObject({ problem: { code: "missing-grant" } });
    await server.query("GRANT SELECT ON performance_schema.threads TO bare");
    await expect(connect({}, url)).rejects.toMatchObject({ problem: { code: "missing-grant" } });
    await server.query("GRANT SELECT ON performance_schema.* TO bare");
    expect(await limitsOf(await connect({}, url))).toEqual(["cpu-timing-off", "sampling-off", "replication-hidden"]);
  });

  test("observe-only switches nothing on, and CPU is then unknown rather than zero", async () => {
    await switchCpuOff();
    const connection = await connect({ observeOnly: true });
    const first = await connection.poll(null);
    await runTraffic(server, [PROBE]);
    const poll = await connection.poll(first.baseline);
    expect(deltaOf(poll, digestOf(poll, "probe"))).toMatchObject({ executions: 1, cpuUs: null });
    expect(poll.counters.cpuUs).toBeUndefined();
    expect(await limitsOf(connection)).toEqual(["cpu-timing-off", "sampling-off"]);
  });

  test("CPU timing can be switched on even on a read-only server", async () => {
    await switchCpuOff();
    await server.query("SET GLOBAL super_read_only = ON");
    onTestFinished(async () => void (await server.query("SET GLOBAL read_only = OFF")));
    expect(await limitsOf(await connect())).toEqual([]);
  });

  test("a proxy is not taken for the server behind it", async () => {
    const proxy = await startProxysql({ backends: [server] });
    onTestFinished(() => proxy.stop());
    for (const url of proxy.real ? [proxy.adminUrl, proxy.clientUrl] : [proxy.adminUrl]) {
      await expect(connect({}, url)).rejects.toMatchObject({ problem: { code: "wrong-engine" } });
    }
  });

  test("performance_schema being off is named", async () => {
    const blind = await startMysql({ flavour: FLAVOUR, args: ["--performance-schema=OFF"] });
    onTestFinished(() => blind.stop());
    await expect(connect({}, blind.monitorUrl)).rejects.toMatchObject({ problem: { code: "performance-schema-off" } });
  });
});

describe("polling", () => {
  // Histograms are read when our clock passes a multiple of their interval, so it stands still here.
  beforeEach(() => {
    vi.setSystemTime(Date.now());
    return () => vi.useRealTimers();
  });

  test("earlier calls make no spike, later ones are exact, and our own statements are left out", async () => {
    const { connection, first, probe } = await attach();
    expect(first).toMatchObject({ sinceMs: null, deltas: [], counters: {} });
    expect(first.texts.find(({ text }) => text.includes("probe"))).toMatchObject({ schema: "shop", lifetimeCalls: 5 });
    expect(JSON.stringify(first.texts)).not.toContain("secret");

    await runTraffic(server, repeat(PROBE, 20));
    const poll = await connection.poll(deserialize(serialize(first.baseline)));
    expect(poll).toMatchObject({ sinceMs: first.atMs, texts: [], restarted: false });
    expect(poll.deltas).toMatchObject([{ executions: 20, rowsSent: 40, rowsExamined: 40, errors: 0, histogram: null }]);
    expect(probe(poll)?.cpuUs).toBeGreaterThan(0);
    expect(poll.counters.selects).toBeGreaterThanOrEqual(20);
    expect(poll.counters.cpuUs).toBeGreaterThan(probe(poll)?.cpuUs ?? Infinity);
    expect(poll.gauges.bufferPoolUsedBytes).toBeLessThan(poll.gauges.bufferPoolBytes ?? 0);
    expect((await connection.poll(poll.baseline)).deltas).toEqual([]);
  });

  test("a poll that was not stored loses nothing, on this connection or a new one", async () => {
    const { connection, first } = await attach();
    await runTraffic(server, repeat("SELECT 1 AS fresh", 3));
    for (const reader of [connection, connection, await connect()]) {
      const poll = await reader.poll(withHistogramsDue(first));
      const delta = deltaOf(poll, digestOf(poll, "fresh"));
      expect([delta?.executions, total(delta?.histogram)]).toEqual([3, 3]);
    }
  });

  test.for([1, 40])(
    "a histogram holds only the calls since it was last read, with %i digests moving",
    async (moving) => {
      const { connection, first, probe } = await attach();
      const others = Array.from({ length: moving - 1 }, (_, index) => `SELECT 1 AS other${index}`);
      await runTraffic(server, [...repeat(PROBE, 7), ...others]);
      const counted = await connection.poll(first.baseline);
      const poll = await connection.poll(withHistogramsDue(counted));
      expect([probe(poll)?.executions, total(probe(poll)?.histogram), poll.deltas.length]).toEqual([0, 7, moving]);
    },
  );

  test.for([
    ["nothing happens", [], [9, 4]],
    ["a new statement runs", ["SELECT 1 AS newcomer"], [9, 4]],
    [
      "the table is truncated and refilled",
      [TRUNCATE, ...Array.from({ length: 20 }, (_, n) => `SELECT 1 AS c${n}`)],
      [],
    ],
  ] as const)("a scan gives no digest another's histogram when %s in the middle", async ([, between, expected]) => {
    const session = await openSession(targetOf(server.monitorUrl, { schema: "performance_schema" }), OPTIONS);
    onTestFinished(() => session.close());
    await runTraffic(server, [...repeat(PROBE, 9), ...repeat("SELECT id FROM item", 4)]);
    let sent = 0;
    const scanned = await scanHistograms({
      async queryArrays(sql) {
        if (++sent === 2) await server.query(...between);
        return session.queryArrays(sql);
      },
    });
    const rows = await session.queryArrays(`SELECT SCHEMA_NAME, DIGEST FROM events_statements_summary_by_digest
      WHERE SCHEMA_NAME = 'shop' AND DIGEST_TEXT LIKE 'SELECT%' ORDER BY FIRST_SEEN`);
    expect(rows.flatMap(([schema, digest]) => total(scanned.get(keyOf(schema, digest))) ?? [])).toEqual(expected);
    expect(sent).toBe(2);
  });

  test("with 150 digests running, an hour's last calls are in a histogram of that hour", async () => {
    const hourMs = Math.ceil(Date.now() / 3_600_000) * 3_600_000;
    vi.setSystemTime(hourMs - 9000);
    const { connection, first, probe } = await attach();
    await runTraffic(server, [PROBE, ...Array.from({ length: 150 }, (_, index) => `SELECT 1 AS other${index}`)]);
    vi.setSystemTime(hourMs - 5000);
    const before = await connection.poll(first.baseline);
    await runTraffic(server, [PROBE]);
    vi.setSystemTime(hourMs + 5);
    const closing = await connection.poll(before.baseline);
    expect([total(probe(before)?.histogram), total(probe(closing)?.histogram)]).toEqual([undefined, 2]);
  });

  test("the p95 is within 3% of the server's own timing of each call", async () => {
    const connection = await connect();
    const first = await connection.poll(null);
    await runTraffic(
      server,
      Array.from({ length: 80 }, (_, index) => `SELECT SLEEP(${(0.0005 * 1.04 ** index).toFixed(5)}) AS timed`),
    );
    const poll = await connection.poll(withHistogramsDue(first));
    const digest = digestOf(poll, "timed");
    const timings = await server.query(`SELECT TIMER_WAIT / 1e9 AS ms
      FROM performance_schema.events_statements_history_long WHERE DIGEST = '${digest}' ORDER BY TIMER_WAIT`);
    const distribution = Array.from({ length: 450 }, (_, bucket) => deltaOf(poll, digest)?.histogram?.get(bucket) ?? 0);
    expect(timings).toHaveLength(80);
    expect(Math.abs(quantileMs(distribution, 0.95) / Number(timings[75].ms) - 1)).toBeLessThan(0.03);
  });

  test("slow calls show in the histogram however many fast ones came before", async () => {
    const connection = await connect();
    await runTraffic(server, repeat("SELECT SLEEP(0) AS nap", 200));
    const first = await connection.poll(null);
    await runTraffic(server, repeat("SELECT SLEEP(0.02) AS nap", 3));
    const histogram = deltaOf(await connection.poll(withHistogramsDue(first)), digestOf(first, "nap"))?.histogram;
    expect(total(histogram)).toBe(3);
    expect(10 * 10 ** (Math.min(...(histogram?.keys() ?? [])) / 50)).toBeGreaterThanOrEqual(20_000);
  });

  test.for([2, 9])("after a truncate, %i new calls count as that many", async (calls) => {
    const { connection, first, probe } = await attach();
    await server.query(TRUNCATE);
    await runTraffic(server, repeat(PROBE, calls));
    const delta = probe(await connection.poll(withHistogramsDue(first)));
    expect([delta?.executions, total(delta?.histogram)]).toEqual([calls, calls]);
  });

  test("truncating only the histograms gives nothing negative", async () => {
    const { connection, first, probe } = await attach();
    await server.query("TRUNCATE performance_schema.events_statements_histogram_by_digest");
    await runTraffic(server, repeat(PROBE, 2));
    const delta = probe(await connection.poll(withHistogramsDue(first)));
    expect([delta?.executions, total(delta?.histogram)]).toEqual([2, 2]);
  });

  test("a time sum that wraps at 2^64 is not a reset", async () => {
    const { connection, first, digest, probe } = await attach();
    const baseline = first.baseline as Baseline;
    const key = keyOf("shop", digest);
    const nearWrap = { ...rowIn(baseline.digests, key), timePs: 2n ** 64n - 10n ** 12n };
    await runTraffic(server, [PROBE]);
    const delta = probe(
      await connection.poll({
        ...baseline,
        digests: withRows(baseline.digests, tableOf(DIGEST_FIELDS, [[key, nearWrap]])),
      }),
    );
    expect(delta?.executions).toBe(1);
    expect(delta?.timeUs).toBeGreaterThan(1e6);
  });

  test("what overflows a full table is counted as other, with a warning", async () => {
    const { connection, first } = await attach();
    const shapes = Array.from({ length: DIGESTS_SIZE + 50 }, (_, index) => `SELECT 1 AS shape${index}`);
    await runTraffic(server, shapes);
    const poll = await connection.poll(first.baseline);
    const overflow = deltaOf(poll, OTHER_DIGEST)?.executions ?? 0;
    expect(overflow).toBeGreaterThanOrEqual(shapes.length - poll.texts.length);
    expect(await limitsOf(connection)).toEqual(["digest-table-full"]);
  });

  test("statements that differ only past the digest limit are marked truncated", async () => {
    const connection = await connect();
    const columns = (count: number) => Array.from({ length: count }, (_, index) => `name AS wide_${index}`).join();
    await runTraffic(
      server,
      [20, 100, 101].map((count) => `SELECT ${columns(count)} FROM item`),
    );
    const wide = (await connection.poll(null)).texts.filter(({ text }) => text.includes("wide_"));
    expect(wide.map(({ truncated, lifetimeCalls }) => [truncated, lifetimeCalls]).sort()).toEqual([
      [false, 1],
      [true, 2],
    ]);
  });

  test("prepared executions count for the node, and by query where the server can", async () => {
    const { connection, first } = await attach();
    const app = await connectTo(server.urlFor("app"));
    for (const id of [1, 2, 3]) await app.execute("SELECT name AS bound FROM item WHERE id = ?", [id]);
    await app.ping();
    await app.end();
    const poll = await connection.poll(first.baseline);
    const byQuery = !(await connection.readProfile()).limits.some(({ code }) => code === "prepared-unattributed");
    expect(poll.counters.preparedExecutions).toBe(3);
    expect(poll.texts.filter(({ prepared }) => prepared)).toMatchObject(
      byQuery ? [{ text: "SELECT NAME AS `bound` FROM `item` WHERE `id` = ?", lifetimeCalls: 3 }] : [],
    );
  });

  test("only a select inside a transaction is reported as such", async () => {
    const connection = await connect();
    await connection.readProfile();
    await server.query("TRUNCATE performance_schema.events_statements_history_long");
    await runTraffic(server, ["SELECT 1 AS outside FROM item", "BEGIN", "SELECT 1 AS inside FROM item", "COMMIT"]);
    const poll = await connection.poll(null);
    expect(poll.inTransaction).toEqual([{ digest: digestOf(poll, "inside"), schema: "shop", account: null }]);
  });

  test("a select that only the sampler saw inside a transaction is reported with the next poll", async () => {
    const { connection, first } = await attach();
    await runTraffic(server, ["BEGIN", "SELECT 1 AS sampled FROM item", "COMMIT"]);
    await connection.sample(new Uint8Array(1));
    await server.query(
      "TRUNCATE performance_schema.events_statements_history_long",
      "TRUNCATE performance_schema.events_statements_history",
    );
    const poll = await connection.poll(first.baseline);
    expect(poll.inTransaction).toContainEqual({ digest: digestOf(poll, "sampled"), schema: "shop", account: null });
  });

  test("another server at the same address is only a new baseline", async () => {
    const { connection, first } = await attach();
    const baseline = first.baseline as Baseline;
    const poll = await connection.poll({
      ...baseline,
      startedAtS: baseline.startedAtS - 500,
      clockS: baseline.clockS + 5,
    });
    expect(poll).toMatchObject({ restarted: true, sinceMs: null, deltas: [] });
  });

  test("after a restart, calls count from zero and CPU timing comes back on", async () => {
    const { connection, first, probe } = await attach();
    await server.restart();
    await expect(connection.poll(first.baseline)).rejects.toMatchObject({ problem: { code: "connection-lost" } });
    await runTraffic(server, repeat(PROBE, 8));
    const reconnected = await connect();
    const poll = await reconnected.poll(withHistogramsDue(first));
    expect([poll.restarted, probe(poll)?.executions, total(probe(poll)?.histogram), probe(poll)?.cpuUs]).toEqual([
      true,
      8,
      8,
      null,
    ]);
    await runTraffic(server, [PROBE]);
    expect(probe(await reconnected.poll(poll.baseline))?.cpuUs).toBeGreaterThan(0);
  });
});

test("a replica reports its lag, and no lag once it stops", async () => {
  const source = await startMysql({ flavour: FLAVOUR, args: ["--log-bin"] });
  onTestFinished(() => source.stop());
  const { user, password } = targetOf(source.rootUrl);
  await server.query(
    `CHANGE REPLICATION SOURCE TO SOURCE_HOST = '${source.host}', SOURCE_PORT = ${source.port}, SOURCE_SSL = 1`,
    `START REPLICA USER = '${user}' PASSWORD = '${password}'`,
  );
  const connection = await connect();
  await expect.poll(async () => (await connection.poll(null)).gauges.replicaLagS).toBeGreaterThanOrEqual(0);
  expect((await connection.readProfile()).replication?.state).toBe("running");
  await server.query("STOP REPLICA");
  expect((await connection.readProfile()).replication?.state).toBe("stopped");
  expect((await connection.poll(null)).gauges.replicaLagS).toBeUndefined();
});

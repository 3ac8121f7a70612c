import { createTestCaller } from "@cachedeck/api/testing";
import { findNodes } from "@cachedeck/db/fleet/nodes";
import { TRIAL_ACCOUNT } from "@cachedeck/lab/servers/accounts";
import { connectTo, mysqlUrl, runSql } from "@cachedeck/lab/servers/client";
import { type MysqlServer, startMysql } from "@cachedeck/lab/servers/mysql";
import { type ProxysqlServer, startProxysql } from "@cachedeck/lab/servers/proxysql";
import { startReadyset } from "@cachedeck/lab/servers/readyset";
import { waitFor } from "@cachedeck/lab/system/wait";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { type Deck, openDeck, repeat } from "../testing/deck.ts";

const SUM = "SELECT SUM(LENGTH(body)) AS weight FROM notes WHERE id > 5 AND body <> 'x'";
const SLOW = "SELECT COUNT(*) AS triples FROM notes a, notes b, notes c WHERE a.id * b.id * c.id > 0 AND a.id < 0";

let deck: Deck;
let mysql: MysqlServer;
let proxy: ProxysqlServer;
let sumId: number;

function ended(id: number) {
  return waitFor("the trial to end", async () => {
    const row = await deck.store.prisma.trial.findFirst({ where: { id, runningOn: null } });
    return row && deck.api.trials.get({ id });
  });
}

async function tried(input: Parameters<Deck["api"]["trials"]["start"]>[0]) {
  return ended((await deck.api.trials.start({ repeats: 5, ...input })).id);
}

async function slowOnServer() {
  return (
    await mysql.query("SELECT 1 FROM performance_schema.processlist WHERE USER = 'trials' AND INFO LIKE '%triples%'")
  ).length;
}

beforeAll(async () => {
  const keepCold = ["--innodb-buffer-pool-load-at-startup=OFF"];
  [deck, mysql] = await Promise.all([openDeck(), startMysql({ args: keepCold })]);
  await mysql.query(
    "CREATE TABLE notes (id INT PRIMARY KEY, body VARCHAR(1000) NOT NULL)",
    "INSERT INTO notes WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 1000) SELECT i, REPEAT('n', 1000) FROM n",
  );
  proxy = await startProxysql({ backends: [mysql] });
  deck.startControl();
  await deck.connect("shop", "mysql", "mysql", mysql.monitorUrl);
  await deck.connect("shop", "proxysql", "proxysql", proxy.adminUrl);
  sumId = await deck.observe("shop", proxy.clientUrl, SUM, "weight");
});

afterAll(async () => {
  await deck.close();
  await Promise.all([proxy.stop(), mysql.stop()]);
});

describe("the trial account", () => {
  test("is needed first", async () => {
    await expect(deck.api.trials.start({ id: sumId, values: ["1", "x"] })).rejects.toThrow("no account for trials");
  });

  test("must log in, only read, and be no application's", async () => {
    const set = (user: string, password: string) => deck.api.trials.setAccount({ name: "shop", user, password });
    await expect(set(TRIAL_ACCOUNT.user, "wrong")).rejects.toThrow("refused the user name or password");
    await expect(set("backoffice", "backoffice-secret")).rejects.toThrow("not read-only");
    await expect(set("app", "app-secret")).rejects.toThrow("account of their own");
  });

  test("is set by an admin, and stored sealed", async () => {
    const input = { name: "shop", ...TRIAL_ACCOUNT };
    await expect(createTestCaller(deck.store, "operator").trials.setAccount(input)).rejects.toThrow("admin");
    await deck.api.trials.setAccount(input);
    expect(JSON.stringify(await deck.store.prisma.trialAccount.findMany())).not.toContain(TRIAL_ACCOUNT.password);
  });
});

test("a trial measures the server warm, and ProxySQL's cache with no rule", async () => {
  const { state, result, speedUp } = await tried({ id: sumId, values: ["100", "it's \\ odd"] });
  expect({ state, ...result }).toMatchObject({
    state: "done",
    cold: false,
    rows: 1,
    match: "same",
    first: { runs: 1, p95Ms: null, rowsExamined: 900, pagesRead: 0 },
    warm: { runs: 5, rowsExamined: 900 },
    cached: { runs: 5, cpuMs: 0, rowsExamined: 0 },
    plan: { columns: expect.arrayContaining(["key"]) },
  });
  expect(result?.warm?.cpuMs).toBeGreaterThan(0);
  expect(speedUp.warm).toBeGreaterThan(0);
  expect(await proxy.admin("SELECT * FROM runtime_mysql_query_rules")).toEqual([]);
});

test("a trial leaves the query's accounts, verdict and hit ratio alone", async () => {
  await runSql(proxy.clientUrl, SUM);
  await expect.poll(async () => (await deck.api.history.queryTotals({ id: sumId })).calls).toBe(101);
  expect(await deck.api.history.queryTotals({ id: sumId })).toMatchObject({ hits: 0 });
  expect(await deck.api.queries.get({ id: sumId })).toMatchObject({ accounts: ["app"], verdict: "safe" });
});

test("a result that changes is reported as different", async () => {
  await runSql(proxy.clientUrl, "SELECT RAND() AS luck");
  const { result } = await tried({ id: await deck.queryId("shop", "luck") });
  expect(result?.match).toBe("different");
});

test("a trial runs the statement with the signs that ProxySQL drops", async () => {
  await runSql(proxy.clientUrl, "SELECT -id, id - length FROM (SELECT id, 2 AS length FROM notes WHERE id = 3) signs");
  const id = await deck.queryId("shop", "signs");
  await expect.poll(async () => (await deck.api.queries.get({ id })).text).toContain("- length");
  expect((await deck.api.queries.get({ id })).variants[0].text).not.toContain("-");
  expect(await tried({ id, values: ["2", "3"] })).toMatchObject({
    statement: "SELECT - id, id - length FROM (SELECT id, 2 AS length FROM notes WHERE id = 3) signs",
    result: { match: "same" },
  });
});

test("a statement whose dropped sign no backend has reported is refused until it is corrected", async () => {
  const text = "SELECT id - id FROM notes prepared";
  const application = await connectTo(proxy.clientUrl);
  await application.execute(text);
  await application.end();
  const id = await deck.queryId("shop", "notes prepared");
  await expect(tried({ id })).rejects.toThrow("dropped a + or -");
  expect(await tried({ id, text })).toMatchObject({ state: "done", statement: text });
});

test("the signs can be corrected by hand, and nothing else changed", async () => {
  await runSql(proxy.clientUrl, "SELECT id - 1 AS previous FROM notes WHERE id = 3");
  const input = { id: await deck.queryId("shop", "previous"), values: ["1", "3"] };
  const text = "SELECT id + ? AS previous FROM notes WHERE id = ?";
  expect(await tried({ ...input, text })).toMatchObject({
    statement: "SELECT id + 1 AS previous FROM notes WHERE id = 3",
    result: { match: "same" },
  });
  await expect(tried({ ...input, text: `${text} OR body IS NULL` })).rejects.toThrow("another query");
});

test("what the safety check refuses is never run", async () => {
  await runSql(proxy.clientUrl, "SELECT id AS held FROM notes WHERE id = 1 FOR UPDATE");
  const id = await deck.queryId("shop", "held");
  await expect(deck.api.trials.start({ id, values: ["1"] })).rejects.toThrow("locking-read");
  expect(await deck.api.trials.list({ id })).toMatchObject({ items: [], refusals: [{ code: "locking-read" }] });
});

test("a cancel and the time limit both stop the statement on the server", async () => {
  await runSql(proxy.clientUrl, SLOW);
  const slow = { id: await deck.queryId("shop", "triples"), values: ["0", "1000"] };
  const { id } = await deck.api.trials.start(slow);
  await expect.poll(slowOnServer).toBe(1);
  await expect(deck.api.trials.start(slow)).rejects.toThrow("Another trial is running");
  await deck.api.trials.cancel({ id });
  expect(await ended(id)).toMatchObject({ state: "cancelled", problem: null });
  await expect.poll(slowOnServer, { timeout: 15_000 }).toBe(0);

  expect(await tried({ ...slow, timeLimit: "1s" })).toMatchObject({ state: "failed", problem: { code: "time-limit" } });
  await expect.poll(slowOnServer).toBe(0);
});

test("on Readyset only a cache that exists is measured, and it stays safe", async () => {
  const readyset = await startReadyset({ backend: mysql });
  try {
    await deck.connect("shop", "readyset", "readyset", readyset.url);
    await readyset.query(...repeat("SELECT body AS words FROM notes WHERE id = 7", 3));
    const input = { id: await deck.queryId("shop", "words"), values: ["8"], proxy: "readyset" };
    expect((await tried(input)).result).toMatchObject({
      cached: null,
      notes: [expect.stringContaining("has no cache")],
    });

    await deck.api.caches.set({ id: input.id, ttl: "5m", engine: "readyset" });
    await waitFor("the cache", () =>
      deck.store.prisma.placement.findFirst({ where: { state: "live", cache: { queryId: input.id } } }),
    );
    expect((await tried(input)).result).toMatchObject({
      proxy: "readyset",
      cached: { runs: 5, cpuMs: 0 },
      match: "same",
    });
    expect((await deck.api.queries.get({ id: input.id })).verdict).toBe("safe");

    const trials = await connectTo(mysqlUrl(readyset, TRIAL_ACCOUNT, "shop"));
    const mobile = await connectTo(readyset.urlFor("mobile"));
    const accounts = async () => (await findNodes(deck.store.prisma, { name: "readyset" }))[0]?.profile?.accounts;
    await expect.poll(accounts).toContain("mobile");
    expect(await accounts()).not.toContain(TRIAL_ACCOUNT.user);
    await Promise.all([trials.end(), mobile.end()]);
  } finally {
    await readyset.stop();
  }
});

test("the first run after a restart is cold, and earlier trials are kept", async () => {
  await mysql.restart();
  await waitFor("the backend", () => deck.api.trials.setAccount({ name: "shop", ...TRIAL_ACCOUNT }));
  const { result } = await tried({ id: sumId, values: ["0", "x"] });
  expect(result).toMatchObject({ cold: true, warm: { pagesRead: 0 } });
  expect(result?.first?.pagesRead).toBeGreaterThan(50);
  expect((await deck.api.trials.list({ id: sumId })).items).toHaveLength(2);
});

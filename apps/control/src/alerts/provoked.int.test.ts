import { runSql } from "@cachedeck/lab/servers/client";
import { type MysqlServer, startMysql } from "@cachedeck/lab/servers/mysql";
import { findRealProxy } from "@cachedeck/lab/servers/proxy-process";
import { type ProxysqlServer, startProxysql } from "@cachedeck/lab/servers/proxysql";
import { startReadyset } from "@cachedeck/lab/servers/readyset";
import { waitFor } from "@cachedeck/lab/system/wait";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { type Deck, openDeck } from "../testing/deck.ts";

let deck: Deck;
let mysql: MysqlServer;
let proxy: ProxysqlServer;
let nodeId: number;

const TABLES = ["drifting", "zoned", "shared", "followed"];
const select = (table) => `SELECT v FROM ${table} WHERE id = 1`;
const firing = async (cluster = "shop") => (await deck.api.alerts.list({ cluster })).items;
const alertOf = async (kind, cluster) => (await firing(cluster)).find((alert) => alert.kind === kind);
const setTimeZone = (account) => runSql(proxy.urlFor(account), "SET time_zone = '+01:00'");

async function inPlace(request) {
  await waitFor("the cache to be allowed", () => deck.api.caches.set(request));
  await waitFor("the cache to be in place", async () => (await deck.api.caches.get(request)).state === "warming");
}

async function cached(table, ...accounts) {
  let id = 0;
  for (const account of accounts) id = await deck.observe("shop", proxy.urlFor(account), select(table), table);
  await inPlace({ id, accounts });
  return id;
}

async function cachedAccounts() {
  const rules = await proxy.admin("SELECT username FROM runtime_mysql_query_rules WHERE cache_ttl > 0 ORDER BY 1");
  return rules.map(({ username }) => username);
}

beforeAll(async () => {
  [deck, mysql] = await Promise.all([openDeck(), startMysql({ args: ["--log-bin"] })]);
  await mysql.query(...TABLES.map((table) => `CREATE TABLE ${table} (id INT PRIMARY KEY, v INT) SELECT 1 id, 1 v`));
  proxy = await startProxysql({ backends: [mysql] });
  deck.startControl();
  nodeId = await deck.connect("shop", "proxy", "proxysql", proxy.adminUrl);
  // First, so that its grace passes during the other tests.
  await cached("drifting", "app");
  await proxy.admin("DELETE FROM mysql_query_rules WHERE cache_ttl > 0", "LOAD MYSQL QUERY RULES TO RUNTIME");
  await proxy.admin("SAVE MYSQL QUERY RULES TO DISK");
});

afterAll(async () => {
  await deck?.close();
  await Promise.all([proxy?.stop(), mysql?.stop()]);
});

test("a cache that turns unsafe is withdrawn, with an alert that gives the reason", async () => {
  const queryId = await cached("zoned", "backoffice");
  await setTimeZone("backoffice");
  await expect
    .poll(() => alertOf("withdrawn"))
    .toMatchObject({ queryId, summary: expect.stringContaining("sets its time zone"), notifiedAt: expect.any(String) });
  await expect.poll(cachedAccounts).toEqual([]);
});

test("a pending edit that keeps one account's unsafe rule in place raises an alert, and the override clears it", async () => {
  const id = await cached("shared", "mobile", "storefront");
  await proxy.admin("INSERT INTO mysql_query_rules (rule_id, active, apply) VALUES (50, 0, 0)");
  await setTimeZone("mobile");
  await expect.poll(() => alertOf("withdrawal-blocked")).toMatchObject({ nodeId, notifiedAt: expect.any(String) });
  expect((await deck.api.caches.get({ id })).wanted).toBe("on");
  expect(await cachedAccounts()).toEqual(["mobile", "storefront"]);

  await deck.api.fleet.override({ id: nodeId, edits: (await deck.api.fleet.node({ id: nodeId })).blocked.edits });
  expect(await cachedAccounts()).toEqual(["storefront"]);
});

test("a rule deleted by hand raises a drift alert", async () => {
  await expect
    .poll(() => alertOf("drift"))
    .toMatchObject({ nodeId, causes: [expect.stringContaining("deleted or switched off by hand")] });
});

test.runIf(findRealProxy("readyset"))("replication that stops under a deep cache raises an alert", async () => {
  const readyset = await startReadyset({ backend: mysql, mode: "deep" });
  onTestFinished(() => readyset.stop());
  await deck.connect("deep", "readyset", "readyset", readyset.url);
  const profile = async () => (await deck.api.fleet.nodes({ name: "deep" })).items[0].profile;
  await expect.poll(async () => (await profile()).replication.state).toBe("running");
  await readyset.query(select("followed"));
  const id = await deck.queryId("deep", "followed");
  await inPlace({ id, kind: "deep", accept: ["shared-across-users"] });
  await readyset.query("ALTER READYSET STOP REPLICATION");
  await expect.poll(() => alertOf("replication-stopped", "deep")).toMatchObject({ notifiedAt: expect.any(String) });
});

import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { withClient } from "@cachedeck/db/session";
import { createEmptyTestDatabase } from "@cachedeck/db/testing";
import { runSql } from "@cachedeck/lab/servers/client";
import { startMailpit } from "@cachedeck/lab/servers/mailpit";
import { startMysql } from "@cachedeck/lab/servers/mysql";
import { type ProxysqlServer, startProxysql } from "@cachedeck/lab/servers/proxysql";
import { keepIn } from "@cachedeck/lab/system/keep";
import { waitFor } from "@cachedeck/lab/system/wait";
import { afterAll, beforeAll, expect, test } from "vitest";
import { connectApi } from "../client/api.ts";
import { registerClusters } from "../demo/register.ts";
import { ADMIN, ADMIN_SETTINGS, runCachedeck, startCachedeck } from "../testing/product.ts";

const stack = new AsyncDisposableStack();
let env: Record<string, string>;
let scratch: string;
let proxy: ProxysqlServer;
let running: Awaited<ReturnType<typeof startCachedeck>>;
let id: string;
let lockingId: string;

const cachedeck = (...args: string[]) => runCachedeck(args, { env });
const json = async (...args: string[]) => JSON.parse((await cachedeck(...args, "--json")).stdout);
const liveTtls = async () =>
  (await proxy.admin("SELECT cache_ttl FROM runtime_mysql_query_rules WHERE cache_ttl > 0")).map((row) =>
    Number(row.cache_ttl),
  );

beforeAll(async () => {
  scratch = stack.adopt(await mkdtemp(join(tmpdir(), "cachedeck-cli-")), (path) => rm(path, { recursive: true }));
  const keep = keepIn(stack);
  const [mysql, mailpit, database] = await Promise.all([
    startMysql().then(keep),
    startMailpit().then(keep),
    createEmptyTestDatabase(),
  ]);
  stack.defer(database.drop);
  proxy = await keep(startProxysql({ backends: [mysql] }));
  env = { DATABASE_URL: database.url, CACHEDECK_DATA_DIR: scratch, SMTP_URL: mailpit.smtpUrl };
  running = stack.use(await startCachedeck([], { env: { ...env, ...ADMIN_SETTINGS, CACHEDECK_POLL_INTERVAL: "1s" } }));
  Object.assign(env, { CACHEDECK_URL: running.url, CACHEDECK_TOKEN: ADMIN.token });

  await mysql.query("CREATE TABLE items (id int PRIMARY KEY, name text)");
  const api = connectApi(running.url, ADMIN.token);
  const nodes = [
    { name: "db", engine: "mysql", url: mysql.monitorUrl },
    { name: "proxy", engine: "proxysql", url: proxy.adminUrl },
  ];
  await registerClusters(api, [{ name: "shop #1", nodes }]);
  const statements = Array.from({ length: 50 }, () => "SELECT name FROM items WHERE id = 1");
  [id, lockingId] = await waitFor("both queries to be judged", async () => {
    await runSql(proxy.clientUrl, ...statements, "SELECT id FROM items FOR UPDATE");
    const { items } = await api<{ items: { id: number; verdict: string }[] }>("GET", "/clusters/shop%20%231/queries", {
      search: "from items",
    });
    const [safe, unsafe] = ["safe", "unsafe"].map((verdict) => items.find((item) => item.verdict === verdict)?.id);
    return safe && unsafe && ([String(safe), String(unsafe)] as const);
  });
});
afterAll(() => stack.disposeAsync());

test("queries prints a table for people and JSON for scripts", async () => {
  const { stdout } = await cachedeck("queries", "--search", "SELECT NAME");
  expect(stdout).toMatch(
    new RegExp(`^ *ID +CLUSTER.*\\n *${id} +shop #1 .* safe +SELECT name FROM items WHERE id = \\?\\n$`),
  );
  const { items, total } = await json("queries", "--search", "from items", "--limit", "1");
  expect({ items, total }).toMatchObject({ items: [{ cluster: "shop #1", schema: "shop" }], total: 2 });
});

test("each cache command has reached the proxy by the time it returns", async () => {
  expect((await cachedeck("cache", "ttl", id, "9s")).stderr).toMatch(/has no cache/);
  expect(await cachedeck("cache", "create", id, "--ttl", "30s")).toMatchObject({ status: 0, stderr: "" });
  expect(await liveTtls()).toEqual([30_000]);
  expect(await json("cache", "ttl", id, "1.5 min")).toMatchObject({ ttlMs: 90_000 });
  expect(await liveTtls()).toEqual([90_000]);
  expect(await json("cache", "pause", id)).toMatchObject({ state: "paused" });
  expect(await liveTtls()).toEqual([]);
  await cachedeck("cache", "resume", id);
  expect((await cachedeck("cache", "list")).stdout).toMatch(/1m 30s +proxysql +admin@example.com +SELECT name/);
  expect((await cachedeck("cache", "drop", id)).stdout).toMatch(/cache removed/);
  expect(await liveTtls()).toEqual([]);

  const { rows } = await withClient(env.DATABASE_URL as string, (client) =>
    client.query(`SELECT DISTINCT via FROM "Event" WHERE kind LIKE 'cache.%' AND actor = $1`, [ADMIN.email]),
  );
  expect(rows).toEqual([{ via: "cli" }]);
});

test("a drop that someone's pending edit blocks fails, and says that the rule is still there", async () => {
  await cachedeck("cache", "create", id, "--ttl", "30s");
  await proxy.admin("INSERT INTO mysql_query_rules (rule_id, active) VALUES (50, 0)");
  expect(await cachedeck("cache", "drop", id)).toMatchObject({
    status: 1,
    stdout: expect.stringContaining("proxy: blocked"),
  });
  expect(await liveTtls()).toEqual([30_000]);
  await proxy.admin("DELETE FROM mysql_query_rules WHERE rule_id = 50");
  await expect.poll(liveTtls).toEqual([]);
});

test("a refusal is its cause and status 1", async () => {
  for (const [result, cause] of [
    [await cachedeck("cache", "create", lockingId), /locking-read/],
    [await cachedeck("cache", "create", id, "--ttl", "30"), /needs a unit/],
    [await cachedeck("queries", "--cluster", "nowhere"), /no cluster named nowhere/],
    [await runCachedeck(["queries"], { env: { ...env, CACHEDECK_TOKEN: "wrong" } }), /CACHEDECK_TOKEN/],
  ] as const) {
    expect(result).toEqual({ status: 1, stdout: "", stderr: expect.stringMatching(cause) });
  }
});

test("an export that PowerShell saved plans nothing, and an edit of it reaches the proxy", async () => {
  await cachedeck("cache", "create", id, "--ttl", "30s");
  const { stdout: yaml } = await cachedeck("export");
  const file = join(scratch, "caches.yaml");
  await writeFile(file, `\uFEFF${yaml.replaceAll("\n", "\r\n")}`, "utf16le");
  expect(await cachedeck("plan", file, "--exit-code")).toMatchObject({ status: 0, stdout: "No changes.\n" });

  await writeFile(file, yaml.replace("30s", "2 Minutes"));
  expect(await cachedeck("plan", file, "--exit-code")).toMatchObject({
    status: 2,
    stdout: expect.stringContaining("ttl: 30s -> 2m"),
  });
  expect((await cachedeck("apply", file)).stdout).toContain("Created 0, changed 1, removed 0.");
  await expect.poll(liveTtls).toEqual([120_000]);
});

test("doctor passes, and after a rotation the nodes still open with the new secret alone", async () => {
  const port = new URL(running.url).port;
  const failed = async (settings = {}) => {
    const { stdout } = await runCachedeck(["doctor", "--json", "--port", port], { env: { ...env, ...settings } });
    const { findings } = JSON.parse(stdout) as { findings: { check: string; status: string }[] };
    expect(findings.map(({ check }) => check)).toEqual(
      expect.arrayContaining(["port", "store", "mail", "node shop #1/db"]),
    );
    return findings.filter(({ status }) => status === "failed").map(({ check }) => check);
  };
  expect(await failed()).toEqual([]);
  expect((await cachedeck("rotate-secret")).stderr).toMatch(/^Stop Cachedeck first/);

  await running.stop();
  const former = (await readFile(join(scratch, "secret"), "utf8")).trim();
  expect((await cachedeck("rotate-secret")).stdout).toMatch(/^Encrypted 2 stored passwords/);
  expect(await failed({ CACHEDECK_SECRET: former })).toEqual(["secret", "node shop #1/db", "node shop #1/proxy"]);
  await proxy.kill();
  expect(await failed()).toEqual(["node shop #1/proxy"]);
});

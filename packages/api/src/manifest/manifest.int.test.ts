import { fingerprint } from "@cachedeck/core/sql/fingerprint";
import type { Store } from "@cachedeck/db/store";
import { openTestStore } from "@cachedeck/db/testing";
import { afterAll, beforeAll, beforeEach, expect, test } from "vitest";
import { createTestCaller } from "../testing.ts";

const BY_ID = "SELECT name FROM items WHERE id = ?";
const RECENT = "SELECT id FROM items WHERE at > NOW()";
const LOCKING = "SELECT id FROM items FOR UPDATE";
const REASONS = {
  [BY_ID]: [],
  [RECENT]: [{ code: "time-dependent", verdict: "caution", message: "It reads the clock." }],
  [LOCKING]: [{ code: "locking-read", verdict: "unsafe", message: "It takes locks." }],
};

const FILE = `version: 1
clusters:
  - name: shop
    observeOnly: false
    caches:
      - sql: ${RECENT}
        schema: shop
        engine: proxysql
        ttl: 2s
        accept: [time-dependent]
        paused: true
      - sql: ${BY_ID}
        schema: shop
        engine: proxysql
        ttl: 30s
        accounts: [app]
        nodes: [proxy]
    alerts:
      - name: slow
        sql: ${BY_ID}
        schema: shop
        metric: p95
        threshold: 0.5ms
        for: 5m
`;

let store: Store;
let api: ReturnType<typeof createTestCaller>["manifest"];

async function seedCluster(name: string) {
  const accounts = ["app", "reports"];
  const node = {
    name: "proxy",
    engine: "proxysql",
    host: name,
    port: 6032,
    user: "radmin",
    sealedPassword: store.secrets.seal("hunter2"),
    tls: {},
  };
  const queries = Object.entries(REASONS).map(([text, reasons]) => {
    const variants = accounts.map((account) => ({ digest: "0x1", schema: "shop", account, text, reasons }));
    const options = [
      { engine: "proxysql", product: "ProxySQL", kind: "ttl", verdict: "safe", reasons, drawback: null, variants },
    ];
    return { schema: "shop", text, fingerprint: fingerprint(text), accounts, proxied: true, options };
  });
  await store.prisma.cluster.create({ data: { name, nodes: { create: node }, queries: { create: queries } } });
}

const exported = async (cluster = "shop") => (await api.export({ cluster })).yaml;
const summary = ({ changes }: Awaited<ReturnType<typeof api.plan>>) =>
  changes.map(({ action, subject }) => `${action} ${subject}`);

beforeAll(async () => {
  store = await openTestStore();
  api = createTestCaller(store, "operator").manifest;
});
beforeEach(async () => {
  await store.pool.query(`TRUNCATE "Cluster", "AlertRule" CASCADE`);
  await seedCluster("shop");
  await seedCluster("staging");
});
afterAll(() => store.close());

test("plan changes nothing, apply makes it so, and a second apply does nothing", async () => {
  const planned = await api.plan({ yaml: FILE });
  expect(summary(planned)).toEqual(["create cache", "create cache", "create alert"]);
  expect(await store.prisma.cache.count()).toBe(0);
  expect(await api.applyFile({ yaml: FILE })).toEqual(planned);
  expect(await exported()).toBe(FILE);

  const events = await store.prisma.event.count();
  expect(summary(await api.applyFile({ yaml: FILE }))).toEqual([]);
  expect(await store.prisma.event.count()).toBe(events);
  expect(summary(await api.plan({ ...(await api.export({})), prune: true }))).toEqual([]);
});

test("a cache is found by its SQL with any values, spacing or letter case", async () => {
  await api.applyFile({ yaml: FILE });
  for (const yaml of [FILE.replaceAll(BY_ID, "select `name`  from items where id=42;"), FILE.toUpperCase()]) {
    expect(summary(await api.plan({ yaml, prune: true }))).toEqual([]);
  }
});

test("a setting that is left out returns to its default", async () => {
  await api.applyFile({ yaml: FILE });
  const { changes } = await api.applyFile({ yaml: FILE.replace(/ +(accounts|nodes|paused):.*\n/g, "") });
  expect(changes.flatMap(({ fields }) => fields.map(({ name, after }) => [name, after]))).toEqual([
    ["paused", null],
    ["accounts", null],
    ["nodes", null],
  ]);
  expect(await store.prisma.cache.findMany()).toMatchObject(
    Array(2).fill({ wanted: "on", accounts: ["app", "reports"], nodeIds: [] }),
  );
});

test("the file works on another cluster, and leaves the first one's rule where it is", async () => {
  await api.applyFile({ yaml: FILE });
  await api.applyFile({ yaml: FILE, cluster: "staging", prune: true });
  expect(await exported("staging")).toBe(FILE.replace("name: shop", "name: staging").replace("slow", "slow (staging)"));
  expect(await exported()).toBe(FILE);
  expect(summary(await api.plan({ yaml: FILE, cluster: "staging", prune: true }))).toEqual([]);
});

test("nothing is removed without prune, and then only from the file's clusters", async () => {
  await api.applyFile({ yaml: FILE });
  await api.applyFile({ yaml: FILE, cluster: "staging" });
  const staging = await exported("staging");
  const yaml = "clusters:\n  - name: shop\n";
  expect(await api.applyFile({ yaml })).toMatchObject({ changes: [], unlisted: 3 });
  expect(summary(await api.applyFile({ yaml, prune: true }))).toEqual(["remove cache", "remove cache", "remove alert"]);
  expect(await exported()).not.toContain("sql");
  expect(await exported("staging")).toBe(staging);
});

test.each([
  ["an unsafe query", `- sql: ${BY_ID}`, `- sql: ${LOCKING}`, /Line 12: .*locking-read/],
  ["a caution that is not accepted", "[time-dependent]", "[]", /Line 6: Accept each reason/],
  ["a query that was never seen", `- sql: ${BY_ID}`, "- sql: SELECT 1 FROM typo", /Line 12: The cluster has not seen/],
  ["one query twice", RECENT, BY_ID, /Line 12: This cache is already on line 6/],
  ["an unknown node", "[proxy]", "[other]", /Line 12: This cluster has no node named other/],
  ["caches on an observe-only cluster", "observeOnly: false", "observeOnly: true", /Line 6: .*observe-only/],
])("%s gets its line, and nothing else in the file is applied", async (_name, from, to, message) => {
  await expect(api.applyFile({ yaml: FILE.replace(from, to) })).rejects.toThrow(message);
  expect([await store.prisma.cache.count(), await store.prisma.alertRule.count()]).toEqual([0, 0]);
});

test("a new cluster needs an admin, and its unseen queries can wait for a later run", async () => {
  const input = { yaml: FILE.replace("name: shop", "name: new"), skipUnseen: true };
  await expect(api.applyFile(input)).rejects.toThrow(/needs the admin role/);
  const applied = await createTestCaller(store, "admin").manifest.applyFile(input);
  expect(summary(applied)).toEqual(["create cluster"]);
  expect(applied.skipped.map(({ line }) => line)).toEqual([6, 12, 19]);
});

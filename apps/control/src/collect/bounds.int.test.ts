import { readQueryCounts } from "@cachedeck/db/history/counts";
import { runSql } from "@cachedeck/lab/servers/client";
import { startMysql } from "@cachedeck/lab/servers/mysql";
import { startProxysql } from "@cachedeck/lab/servers/proxysql";
import { keepIn } from "@cachedeck/lab/system/keep";
import { expect, test } from "vitest";
import { openDeck, repeat } from "../testing/deck.ts";
import { MAX_QUERIES } from "./catalog.ts";

async function start(stack: AsyncDisposableStack) {
  const keep = keepIn(stack);
  const proxy = await keep(startProxysql({ backends: [await keep(startMysql())] }));
  const deck = stack.adopt(await openDeck(), (each) => each.close());
  await deck.api.fleet.createCluster({ name: "shop" });
  const { id: clusterId } = await deck.store.prisma.cluster.findFirstOrThrow();
  return { deck, proxy, clusterId };
}

test("in a full cluster, new queries are counted as other, with right totals", async () => {
  await using stack = new AsyncDisposableStack();
  const { deck, proxy, clusterId } = await start(stack);
  const { pool, prisma } = deck.store;
  // This leaves room for "other" and one query.
  await pool.query(
    `INSERT INTO "Query" ("clusterId", schema, fingerprint, text) SELECT $1, 'shop', n, n FROM generate_series(3, $2) n`,
    [clusterId, MAX_QUERIES],
  );
  deck.startControl();
  await deck.connect("shop", "proxy", "proxysql", proxy.adminUrl);
  await runSql(proxy.clientUrl, ...repeat("SELECT 1 AS admitted", 3));
  const admittedId = await deck.queryId("shop", "admitted");
  await runSql(proxy.clientUrl, ...repeat("SELECT 1 AS late", 4), "SELECT 1 AS later");

  const other = await prisma.query.findFirstOrThrow({ where: { fingerprint: "other" } });
  const calls = async () => {
    const counts = await readQueryCounts(pool, { clusterId, fromMs: 0, toMs: Date.now() + 60_000 });
    return Object.fromEntries(counts.entries().map(([id, { calls }]) => [id, calls]));
  };
  await expect.poll(calls).toEqual({ [admittedId]: 3, [other.id]: 5 });
  expect(await prisma.query.count()).toBe(MAX_QUERIES);
});

test("a proxy with many digests is polled less often than the interval", async () => {
  await using stack = new AsyncDisposableStack();
  const { deck, proxy } = await start(stack);
  // Each row held asks for 0.8 ms between polls, and the interval is 1 s.
  await runSql(proxy.clientUrl, ...Array.from({ length: 4000 }, (_, index) => `SELECT 1 AS c${index}x`));
  deck.startControl();
  const nodeId = await deck.connect("shop", "proxy", "proxysql", proxy.adminUrl);
  const readAtMs = async () =>
    (await deck.store.prisma.nodeBaseline.findUniqueOrThrow({ where: { nodeId } })).readAt.getTime();
  const firstMs = await readAtMs();
  await expect.poll(readAtMs).not.toBe(firstMs);
  const secondMs = await readAtMs();
  await expect.poll(readAtMs).not.toBe(secondMs);
  expect((await readAtMs()) - secondMs).toBeGreaterThan(2700);
});

import { CURVE_TTLS_MS } from "@cachedeck/core/advisor/forecast/curve";
import { floorTo } from "@cachedeck/core/history/tiers";
import { MINUTE_MS } from "@cachedeck/core/time/units";
import { saveForecasts } from "@cachedeck/db/advisor/stored";
import { sampleOf, writeBatch } from "@cachedeck/db/history/testing";
import { runSql } from "@cachedeck/lab/servers/client";
import { startMysql } from "@cachedeck/lab/servers/mysql";
import { startProxysql } from "@cachedeck/lab/servers/proxysql";
import { pino } from "pino";
import { afterAll, beforeAll, expect, test } from "vitest";
import { runControl } from "../control.ts";
import { type Deck, openDeck } from "../testing/deck.ts";
import { Autopilot } from "./autopilot.ts";

const name = "shop";
const log = pino({ level: "error" });
/** One key each, at these calls a second. Ten give a suggested TTL of 1 s, and one gives 7 s. */
const rates = { slowing: 10, fading: 10, undone_retune: 10, undone_retire: 10, personal: 10 };
const ids: Record<string, number> = {};
const node = { health: "up" };
let deck: Deck;
let clusterId: number;
let autopilot: Autopilot;
let nowMs: number;

function forecastAt(callsPerSecond) {
  const curve = CURVE_TTLS_MS.map((ttlMs) => {
    const hitRatio = ttlMs / (ttlMs + 1000 / callsPerSecond);
    return { ttlMs, hitRatio, low: hitRatio, high: hitRatio, saved: hitRatio };
  });
  return { curve, callsPerSecond, atMs: nowMs, cpuUs: 50_000, timeUs: 50_000 };
}

/** Plays the rest of the control service for some minutes, and lets autopilot fly after every `stepMinutes`. */
async function pass(minutes: number, stepMinutes = 10) {
  const { pool, prisma } = deck.store;
  for (let left = minutes; left > 0; left -= stepMinutes) {
    nowMs += stepMinutes * MINUTE_MS;
    const traffic = Object.entries(rates).map(([alias, rate]) => ({ id: ids[alias], rate }));
    const queries = traffic.map(({ id, rate }) => sampleOf(id, Math.ceil(rate * 60), Math.floor(rate * 50)));
    await writeBatch(pool, { clusterId, fromMs: nowMs - MINUTE_MS, toMs: nowMs, queries });
    await saveForecasts(pool, clusterId, new Map(traffic.map(({ id, rate }) => [id, forecastAt(rate)])));
    await prisma.cache.updateMany({ where: { wanted: "on" }, data: { state: "serving" } });
    await autopilot.fly(nowMs);
  }
}

async function ttls() {
  const caches = await deck.store.prisma.cache.findMany({ where: { wanted: "on" } });
  return Object.fromEntries(
    Object.entries(ids).map(([alias, id]) => [alias, caches.find(({ queryId }) => queryId === id)?.ttlMs ?? null]),
  );
}

const lastChange = async (alias) => (await deck.api.activity.list({ queryId: ids[alias], subject: "cache" })).items[0];

/** A control service finds and judges the queries. It is then stopped, so that the test holds the clock. */
beforeAll(async () => {
  await using stack = new AsyncDisposableStack();
  const starting = startMysql();
  deck = await openDeck();
  const mysql = stack.adopt(await starting, (each) => each.stop());
  const proxy = stack.adopt(await startProxysql({ backends: [mysql] }), (each) => each.stop());
  const stopping = new AbortController();
  const control = runControl({ ...process.env, ...deck.env }, log, stopping.signal);
  stack.defer(() => stopping.abort() ?? control);
  await mysql.query("CREATE TABLE items (id INT PRIMARY KEY)");
  await deck.connect(name, "proxy", "proxysql", proxy.adminUrl);
  const url = proxy.urlFor("storefront");
  const sqlOf = (alias) => `SELECT id AS ${alias} FROM items`;
  await runSql(url, ...Object.keys(rates).map(sqlOf));
  for (const alias of Object.keys(rates)) ids[alias] = await deck.observe(name, url, sqlOf(alias), alias);
  await deck.api.caches.set({ id: ids.personal, ttl: "25s" });
  ({ id: clusterId } = await deck.store.prisma.cluster.findFirstOrThrow());
  autopilot = new Autopilot({ store: deck.store, clusterId, pollIntervalMs: 5000, log, nodes: () => [node] });
  nowMs = floorTo(Date.now(), MINUTE_MS) + MINUTE_MS;
});

afterAll(() => deck?.close());

const CREATED = { slowing: 1000, fading: 1000, undone_retune: 1000, undone_retire: 1000, personal: 25_000 };

test("does nothing until it is turned on, and then creates caches", async () => {
  await pass(20);
  expect(Object.values(await ttls())).toEqual([null, null, null, null, 25_000]);
  await deck.api.advisor.configure({ name, autopilot: "on" });
  await pass(20);
  expect(await ttls()).toEqual(CREATED);
});

test("sits out a lull that ends within half an hour, or while a node is down", async () => {
  Object.assign(rates, { slowing: 1, fading: 0.001 });
  await pass(30);
  expect((await deck.api.advisor.settings({ name })).plan.map(({ kind }) => kind).sort()).toEqual(["retire", "retune"]);
  Object.assign(rates, { slowing: 10, fading: 10 });
  await pass(10);
  Object.assign(rates, { slowing: 1, fading: 0.001 });
  await pass(30);
  node.health = "down";
  await pass(40);
  node.health = "up";
  expect(await ttls()).toEqual(CREATED);
});

test("retunes and retires its own after half an hour, with the reason, and leaves a person's alone", async () => {
  Object.assign(rates, { undone_retune: 1, undone_retire: 0.001, personal: 0.001 });
  await pass(40);
  expect(await ttls()).toEqual({
    slowing: 7000,
    fading: null,
    undone_retune: 7000,
    undone_retire: null,
    personal: 25_000,
  });
  expect([await lastChange("slowing"), await lastChange("fading")]).toMatchObject([
    { actor: "Autopilot", summary: expect.stringMatching(/88% hits at 7s, against 50% at 1s/) },
    { actor: "Autopilot", summary: expect.stringMatching(/frees 0 cores, under half/) },
  ]);
});

test("both can be undone, and stay undone", async () => {
  for (const alias of ["undone_retune", "undone_retire"])
    await deck.api.caches.undo({ id: (await lastChange(alias)).id });
  await pass(60);
  expect(await ttls()).toMatchObject({ undone_retune: 1000, undone_retire: 1000 });
});

test("a retired query whose traffic returns gets a cache again only after a day", async () => {
  rates.fading = 10;
  await pass(60);
  expect((await ttls()).fading).toBeNull();
  await pass(48 * 60, 24 * 60);
  expect(await ttls()).toEqual({ ...CREATED, slowing: 7000 });
});

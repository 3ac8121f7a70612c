import { QUERY_SORTS } from "@cachedeck/core/history/ranking";
import { floorTo } from "@cachedeck/core/history/tiers";
import { MINUTE_MS } from "@cachedeck/core/time/units";
import { saveForecasts } from "@cachedeck/db/advisor/stored";
import { CONTROL, recordEvent } from "@cachedeck/db/events";
import { deleteClusterHistory } from "@cachedeck/db/history/delete";
import { applyRetention } from "@cachedeck/db/history/retention";
import { rollUp } from "@cachedeck/db/history/roll-up";
import { sampleOf, writeBatch } from "@cachedeck/db/history/testing";
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { type Credentials, startTestServer, type TestServer } from "../http/testing.ts";

const T0 = floorTo(Date.now(), MINUTE_MS) - 10 * MINUTE_MS;
const iso = (second) => new Date(T0 + second * 1000).toISOString();
const PERIODS = { beforeFrom: iso(0), beforeTo: iso(20), afterFrom: iso(20), afterTo: iso(40) };
const [HOT, SLOW, GONE, ADDED, DIRECT, IDLE] = [1, 2, 3, 4, 5, 6];
const TEXTS = ["SELECT hot", "SELECT 100%_Slow", "SELECT gone", "=SELECT added", "SELECT direct", "SELECT idle"];

let server: TestServer;
let token: Credentials;
let clusterId: number;

async function call(route: string, body?: object) {
  const response = await server.call(route.replace(" ", " /v1"), token, body);
  return { status: response.status, ...(await response.json().catch(() => ({}))) };
}
const get = (path: string, params = {}) => call(`GET ${path}?${new URLSearchParams(params)}`);
const list = (params = {}) => get("/clusters/shop/queries", params);
const idsOf = async (params) => (await list(params)).items.map(({ id }) => id);

/** At second 20, HOT gets a cache, SLOW gets slower, and ADDED replaces GONE. */
beforeAll(async () => {
  server = await startTestServer();
  ({ token } = await server.join("operator@example.com", "operator"));
  const { prisma, pool } = server.store;
  ({ id: clusterId } = await prisma.cluster.create({ data: { name: "shop" } }));
  await prisma.query.createMany({
    data: TEXTS.map((text, place) => ({
      ...{ clusterId, text, fingerprint: text, schema: place < 2 ? "shop" : "blog" },
      ...{ accounts: [place === 0 ? "web" : "batch"], verdict: place === 0 ? "safe" : "unsafe" },
    })),
  });
  await prisma.cache.create({ data: { clusterId, queryId: HOT, engine: "proxysql", ttlMs: 5000, owner: "" } });
  for (let second = 0; second < 40; second += 5) {
    const isAfter = second >= 20;
    const queries = [
      sampleOf(HOT, 1000, isAfter ? 900 : 0, 2),
      sampleOf(SLOW, 10, 0, isAfter ? 400 : 100),
      sampleOf(isAfter ? ADDED : GONE, isAfter ? 50 : 30),
      { ...sampleOf(DIRECT, 7, 0, 3), calls: 0, callTimeUs: 0 },
    ];
    const placements = isAfter ? [{ queryId: HOT, nodeId: 9, calls: 1000, hits: 900 }] : [];
    await writeBatch(pool, {
      clusterId,
      fromMs: T0 + second * 1000,
      toMs: T0 + second * 1000 + 5000,
      queries,
      placements,
    });
  }
  await rollUp(pool, clusterId, Date.now());
});
afterAll(() => server.stop());

describe("the query list", () => {
  it("gives every query its figures, with the heaviest on CPU first", async () => {
    const { items, total } = await list();
    expect([total, items[0].id, items.at(-1).id, items.at(-1).calls]).toEqual([6, SLOW, IDLE, 0]);
    expect(items[1]).toMatchObject({ text: "SELECT hot", calls: 8000, hitRatio: 0.45, callsPerSecond: 200 });
    expect(items[1].sparkline.filter((rate) => rate !== null)).toEqual([200]);
    expect(items.reduce((sum, { cpuShare }) => sum + cpuShare, 0)).toBeCloseTo(1);
  });

  it.each(QUERY_SORTS.filter((sort) => sort !== "backendTime"))("sorts by %s as shown, unknown last", async (sort) => {
    for (const order of ["asc", "desc"]) {
      const values = (await list({ sort, order })).items.map((item) => item[sort === "cpu" ? "cpuCores" : sort]);
      const known = values.filter((value) => value !== null).sort((a, b) => (order === "asc" ? a - b : b - a));
      expect(values.slice(0, known.length)).toEqual(known);
    }
  });

  it("sorts by the CPU that a new cache would free, and leaves out cached, unsafe and stale forecasts", async () => {
    const { prisma, pool } = server.store;
    const forecast = (saved, cpuUs, ageMs = 0) => ({
      ...{ atMs: Date.now() - ageMs, callsPerSecond: 100, cpuUs, timeUs: cpuUs },
      curve: [1000, 60_000].map((ttlMs) => ({ ttlMs, hitRatio: saved, low: saved, high: saved, saved })),
    });
    const forecasts = new Map([
      [HOT, forecast(0.9, 9000)],
      [SLOW, forecast(0.01, 9000)],
      [ADDED, forecast(0.5, 1000)],
      [GONE, forecast(0.9, 9000, 10 * MINUTE_MS)],
      [DIRECT, forecast(0.9, 9000)],
    ]);
    await saveForecasts(pool, clusterId, forecasts);
    const judge = (verdict) =>
      prisma.query.updateMany({ where: { id: { in: [SLOW, ADDED, GONE] } }, data: { verdict } });
    await judge("safe");
    onTestFinished(() => judge("unsafe"));

    const { items } = await list({ sort: "opportunity" });
    expect(items.map(({ id }) => id).slice(0, 3)).toEqual([ADDED, SLOW, HOT]);
    expect(items.map(({ opportunity }) => opportunity?.cpuSavedCores ?? null)).toEqual([
      0.05,
      0.009,
      null,
      null,
      null,
      null,
    ]);
    expect((await idsOf({ sort: "opportunity", order: "asc" })).slice(0, 2)).toEqual([SLOW, ADDED]);
    expect((await list({ ids: String(ADDED) })).items[0].opportunity).toMatchObject({ ttlMs: 1000, hitRatio: 0.5 });
  });

  it.each([
    [{ search: "%_sLOW" }, [SLOW]],
    [{ search: "%" }, [SLOW]],
    [{ schema: "shop", account: "batch" }, [SLOW]],
    [{ verdict: "safe" }, [HOT]],
    [{ cached: "true" }, [HOT]],
    [{ cached: "false", schema: "shop" }, [SLOW]],
    [{ active: "false" }, [IDLE]],
    [{ ids: String(GONE) }, [GONE]],
  ])("filters by %j", async (params, ids) => expect(await idsOf(params)).toEqual(ids));

  it("pages through every row once, by cursor or by offset", async () => {
    const first = await list({ limit: "4" });
    const second = await list({ limit: "4", cursor: first.nextCursor });
    expect([...first.items, ...second.items].map(({ id }) => id)).toEqual(await idsOf({}));
    expect(second).toMatchObject({ nextCursor: null, from: first.from, to: first.to });
    expect(await idsOf({ offset: "5" })).toEqual([IDLE]);
  });

  it.each([
    { from: "15" },
    { from: "now", to: "now-1h" },
    { from: "now-9y" },
    { limit: "501" },
    { cursor: "x" },
    { sort: "x" },
    { search: "\0" },
  ])("refuses %j", async (params) => expect((await list(params)).status).toBe(400));
});

describe("charts", () => {
  it("show a cache taking effect, on the query and on its node", async () => {
    const range = { from: iso(15), to: iso(25) };
    const { stepMs, points } = await get(`/queries/${HOT}/series`, range);
    expect([stepMs, points]).toMatchObject([
      5000,
      [
        { at: iso(15), hitRatio: 0, cpuMsPerCall: 1 },
        { at: iso(20), hitRatio: 0.9, cpuMsPerCall: expect.closeTo(0.1) },
      ],
    ]);
    expect((await get(`/queries/${HOT}/nodes`, range)).nodes).toMatchObject([{ nodeId: 9, calls: 1000, hits: 900 }]);
  });

  it("refuse an unknown query or time zone", async () => {
    expect((await get("/queries/99/series")).status).toBe(404);
    expect((await get(`/queries/${HOT}/series`, { timeZone: "Mars/Olympus" })).status).toBe(400);
  });

  it("mark notes and changes, and forget a removed note", async () => {
    await recordEvent(server.store.prisma, CONTROL, { kind: "rules.applied", summary: "", clusterId });
    const note = await call("POST /clusters/shop/notes", { text: "Deploy 12", at: iso(20), queryId: SLOW });
    expect((await get("/clusters/shop/markers")).items).toMatchObject([{ summary: "Deploy 12", at: iso(20) }]);
    expect((await get("/clusters/shop/markers", { queryId: String(HOT) })).items).toEqual([]);
    await call(`DELETE /notes/${note.id}`);
    expect((await get("/clusters/shop/markers")).items).toEqual([]);
  });

  it("export text as text, and name bounds", async () => {
    const { text } = await get("/clusters/shop/queries/csv");
    expect(text).toContain(`"'=SELECT added"`);
    expect(text).toContain("calls: estimate");
    const series = await get("/clusters/shop/series/csv", { from: iso(0), to: iso(5), timeZone: "Asia/Kolkata" });
    expect(series.text).toMatch(/\+05:30",5000,"measured",1040,/);
  });
});

describe("a comparison", () => {
  it("finds the movers, the new and the gone", async () => {
    const { movers, added, gone, distribution, after } = await get("/clusters/shop/compare", PERIODS);
    const ids = (changes) => changes.map(({ queryId }) => queryId);
    expect([movers.calls, movers.hitRatio, movers.p95, added, gone].map(ids)).toEqual([
      [ADDED, GONE],
      [HOT],
      [SLOW],
      [ADDED],
      [GONE],
    ]);
    expect(ids(movers.cpu).slice(0, 2)).toEqual([SLOW, HOT]);
    expect(after.cpuSavedCores).toBeCloseTo(0.18);
    expect(distribution.at(-1)).toMatchObject({ before: 0, after: 40 });
  });

  it("calls nothing new beside a period that was not polled", async () => {
    const compared = await get("/clusters/shop/compare", { ...PERIODS, beforeFrom: iso(-20), beforeTo: iso(0) });
    expect(compared).toMatchObject({ added: [], before: { calls: null } });
  });

  it("is ready for a cache change, between its neighbours and without the bucket that holds it", async () => {
    const change = (second) =>
      recordEvent(server.store.prisma, CONTROL, {
        kind: "cache.changed",
        summary: "",
        clusterId,
        queryId: HOT,
        at: new Date(iso(second)),
      });
    const [, id] = [await change(3), await change(21), await change(37)];
    expect(await get(`/markers/${id}/compare`)).toMatchObject({
      query: { id: HOT },
      before: { from: iso(5), to: iso(20), hitRatio: 0 },
      after: { from: iso(25), to: iso(35), hitRatio: 0.9 },
    });
  });

  it("outlives retention once saved, but not its cluster", async () => {
    const live = await get("/clusters/shop/compare", PERIODS);
    const { id } = await call("POST /clusters/shop/comparisons", { ...PERIODS, title: "Launch" });
    expect((await call("POST /clusters/shop/comparisons", { ...PERIODS, title: "Launch" })).status).toBe(409);
    await applyRetention(server.store.pool, Date.now() + 7 * 365 * 86_400_000);
    expect((await get("/clusters/shop/totals")).calls).toBeNull();
    const saved = await get(`/comparisons/${id}`);
    expect({ status: 200, ...saved.comparison }).toEqual(live);
    expect(saved.series.after.points).toHaveLength(4);
    await deleteClusterHistory(server.store.pool, clusterId);
    expect((await get(`/comparisons/${id}`)).status).toBe(404);
  });
});

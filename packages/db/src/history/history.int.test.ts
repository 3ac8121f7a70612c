import { sizeOf } from "@cachedeck/core/history/distribution";
import { figuresOf } from "@cachedeck/core/history/figures";
import { unpackCounts } from "@cachedeck/core/history/layout";
import { completeUntil, keptFrom } from "@cachedeck/core/history/plan";
import { TIERS } from "@cachedeck/core/history/tiers";
import { DAY_MS, HOUR_MS, MINUTE_MS } from "@cachedeck/core/time/units";
import fc from "fast-check";
import pg from "pg";
import { afterAll, beforeAll, beforeEach, describe, expect, it } from "vitest";
import { createTestDatabase, type TestDatabase } from "../testing.ts";
import { readContents } from "./buckets.ts";
import { readComparison } from "./compare.ts";
import { readQueryCounts, readQueryMeasures, unpackAll } from "./counts.ts";
import { deleteClusterHistory } from "./delete.ts";
import { readNodeSeries, readNodeTotals, readPlacementCounts } from "./nodes.ts";
import { applyRetention, BUDGET_SETTING, readStorage } from "./retention.ts";
import { rollUp } from "./roll-up.ts";
import { readClusterSeries, readQuerySeries } from "./series.ts";
import { readState } from "./state.ts";
import { bucketOf, sampleOf, writeBatch } from "./testing.ts";
import { Timeline } from "./timeline.ts";
import { readClusterTotals, readSums } from "./totals.ts";

const T0 = Date.UTC(2026, 2, 20);
const ALL_TIME = { fromMs: T0 - 400 * DAY_MS, toMs: T0 + 1400 * DAY_MS };

let database: TestDatabase;
let pool: pg.Pool;
let clusterId = 0;

const write = (fromS, toS, ...queries) =>
  writeBatch(pool, { clusterId, fromMs: T0 + fromS * 1000, toMs: T0 + toS * 1000, queries });
const scope = (fromS, toS) => ({ clusterId, fromMs: T0 + fromS * 1000, toMs: T0 + toS * 1000 });
const sum = (values) => values.reduce((total, value) => total + (value ?? 0), 0);
const callsOf = async (range, queryId = 1) =>
  (await readQueryCounts(pool, { clusterId, ...range })).get(queryId)?.calls ?? 0;
const figuresIn = async (range) => figuresOf((await readQueryMeasures(pool, range)).queries.get(1));

/** Partitions stay, since making them is the slow part. */
async function startAfresh() {
  await deleteClusterHistory(pool, clusterId++);
  await pool.query(`DELETE FROM history.retention; DELETE FROM "Setting"`);
}

beforeAll(async () => {
  database = await createTestDatabase();
  pool = new pg.Pool({ connectionString: database.url });
  pool.on("error", () => {});
  pool.on("connect", (client) => client.on("error", () => {}));
});
beforeEach(startAfresh);
afterAll(async () => {
  await pool.end();
  await database.drop();
});

describe("totals", () => {
  const batch = fc.record({
    startMs: fc.oneof(fc.nat(3 * MINUTE_MS), fc.nat(2 * HOUR_MS), fc.nat(3 * DAY_MS)),
    lengthMs: fc.constantFrom(1000, 5000, 7300, 40_000, 5 * MINUTE_MS, 3 * HOUR_MS, 30 * HOUR_MS),
    hits: fc.nat(100_000),
    misses: fc.integer({ min: 1, max: 50 }),
    maintainAfterMs: fc.option(fc.oneof(fc.nat(HOUR_MS), fc.nat(4 * DAY_MS)), { freq: 2 }),
  });

  it("are exact in every tier, whatever the order of batches, roll-ups and drops", async () => {
    const property = fc.asyncProperty(fc.array(batch, { minLength: 2, maxLength: 5 }), async (batches) => {
      await startAfresh();
      for (const { startMs, lengthMs, hits, misses, maintainAfterMs } of batches) {
        await write(startMs / 1000, (startMs + lengthMs) / 1000, sampleOf(1, hits + misses, hits));
        if (maintainAfterMs === null) continue;
        await rollUp(pool, clusterId, T0 + startMs + maintainAfterMs);
        await applyRetention(pool, T0 + startMs + maintainAfterMs);
      }
      const hits = sum(batches.map((each) => each.hits));
      const misses = sum(batches.map((each) => each.misses));
      const expected = { calls: hits + misses, hits, executions: misses, cpuUs: misses * 500 };

      const { counts, distribution } = await readSums(await Timeline.open(pool, { clusterId, ...ALL_TIME }), 1);
      expect(counts).toMatchObject(expected);
      expect(sizeOf(distribution)).toBe(misses);
      expect((await readClusterTotals(pool, { clusterId, ...ALL_TIME })).measured.counts).toMatchObject(expected);
      for (const stepMs of [MINUTE_MS, HOUR_MS, DAY_MS]) {
        const { points } = await readQuerySeries(pool, { ...scope(-60, 5 * 86_400), queryId: 1, stepMs });
        expect(sum(points.map(({ figures }) => figures.calls))).toBe(expected.calls);
      }

      await rollUp(pool, clusterId, T0 + 500 * DAY_MS);
      const state = await readState(pool, clusterId);
      for (const { level } of TIERS.slice(3)) {
        expect([keptFrom(state, level) < T0, completeUntil(state, level) > T0]).toEqual([true, true]);
        const stored = (await readContents(pool, clusterId, level, ALL_TIME)).map(({ records }) => records.query);
        const isWhole = level > 3 || batches.every(({ lengthMs }) => lengthMs <= DAY_MS);
        if (isWhole) expect(unpackAll(stored, unpackCounts).get(1)).toMatchObject(expected);
      }
    });
    await fc.assert(property, { seed: 4, numRuns: 8, endOnFailure: true });
  });

  it("of any range are the sum of its minutes, with an outage in it or beside it", async () => {
    for (let minute = 0; minute < 130; minute++) {
      if (minute >= 62 && minute < 69) continue;
      await write(minute * 60, minute * 60 + 5, sampleOf(1, 40, 0, 1 + minute), sampleOf(100 + minute, 1));
    }
    await write(62 * 60, 69 * 60, sampleOf(1, 280));
    await write(100 * 60, 127 * 60, sampleOf(2, 2700));
    await rollUp(pool, clusterId, T0 + 3 * HOUR_MS);
    const property = fc.asyncProperty(fc.nat(129), fc.nat(129), async (a, b) => {
      const minutes = Array.from({ length: Math.abs(a - b) + 1 }, (_, place) => Math.min(a, b) + place);
      const range = scope(minutes[0] * 60, minutes.at(-1) * 60 + 60);
      const counts = await readQueryCounts(pool, range);
      const polled = minutes.filter((minute) => minute < 62 || minute >= 69);
      expect([...counts.keys()].filter((id) => id >= 100)).toEqual(polled.map((minute) => 100 + minute));
      expect(counts.get(1).calls).toBe(40 * minutes.length);
      expect(counts.get(2)?.calls ?? 0).toBe(100 * minutes.filter((minute) => minute >= 100 && minute < 127).length);
      const { distribution } = await readSums(await Timeline.open(pool, range), 1);
      expect(distribution.length - 1).toBe(bucketOf(1 + (polled.at(-1) ?? 0)));
    });
    await fc.assert(property, { seed: 5, numRuns: 60, examples: [[1, 58]] });
  });

  it("of two periods that meet inside a bucket do not both have its calls", async () => {
    for (const second of [0, 5, 10]) await write(second, second + 5, sampleOf(1, 10 + second));
    const { before, after } = await readComparison(pool, { clusterId, before: scope(0, 7), after: scope(7, 14) });
    expect([before.measured.counts.calls, after.measured.counts.calls]).toEqual([10, 35]);
  });

  it("add up over batches for the same period, and count that period as polled once", async () => {
    await write(0, 5, sampleOf(1, 10));
    await write(0, 5, sampleOf(1, 15), sampleOf(2, 1));
    expect(await figuresIn(scope(0, 60))).toMatchObject({ calls: 25, callsPerSecond: 5 });
  });

  it("show a batch at once in every range, with nothing rolled up", async () => {
    await write(0, 1, sampleOf(1, 3));
    for (const backS of [1, 3600, 7 * 86_400, 1825 * 86_400]) expect(await callsOf(scope(-backS, 1.2))).toBe(3);
  });

  it("find each of thousands of queries, by key and all together", async () => {
    const samples = Array.from({ length: 3000 }, (_, place) => sampleOf(1 + place * 7001, place + 1));
    await write(0, 5, ...samples);
    expect((await readQueryCounts(pool, scope(0, 5))).size).toBe(3000);
    const queryIds = [2, 2 ** 30, ...samples.filter((_, place) => place % 13 === 0).map(({ queryId }) => queryId)];
    const found = await readQueryCounts(pool, { ...scope(0, 5), queryIds });
    expect([...found].map(([id, { calls }]) => [id, calls])).toEqual(
      queryIds.slice(2).map((id) => [id, (id - 1) / 7001 + 1]),
    );
  });
});

describe("p95", () => {
  it("reads about 500 ms for an hour of 590 fast calls and one minute of 10,000 slow ones", async () => {
    for (let minute = 0; minute < 59; minute++) await write(minute * 60, minute * 60 + 5, sampleOf(1, 10, 0, 1));
    await write(59 * 60, 60 * 60, sampleOf(1, 5000, 0, 500), sampleOf(1, 5000, 0, 500));
    for (const laterMs of [0, 2 * HOUR_MS, 40 * DAY_MS, 700 * DAY_MS]) {
      await rollUp(pool, clusterId, T0 + laterMs);
      await applyRetention(pool, T0 + laterMs);
      const { calls, backendP95Ms } = await figuresIn(scope(0, 3600));
      expect(calls).toBe(10_590);
      expect(Math.abs(backendP95Ms / 500 - 1)).toBeLessThan(0.03);
    }
  });
});

describe("a series", () => {
  it("has a gap where nobody polled, zero where nothing ran, and marks what it spread", async () => {
    await write(0, 5, sampleOf(1, 50));
    await write(10, 15);
    await write(15, 315, sampleOf(1, 6001, 3000));
    await write(315, 320, sampleOf(1, 50));
    const { points } = await readQuerySeries(pool, { ...scope(0, 320), queryId: 1 });
    const brief = points.map(({ coverage, figures }) => [coverage, figures.calls]);
    expect([...brief.slice(0, 3), brief.at(-1)]).toEqual([
      ["measured", 50],
      ["gap", null],
      ["measured", 0],
      ["measured", 50],
    ]);
    const spread = points.slice(3, -1);
    expect(
      spread.every(({ coverage, figures }) => coverage === "spread" && figures.notes.calls.code === "spread"),
    ).toBe(true);
    expect(spread.every(({ figures }) => Math.abs(figures.calls - 100) <= 2)).toBe(true);
    expect(sum(spread.map(({ figures }) => figures.calls))).toBe(6001);
  });

  it("takes a step no finer than the poll interval", async () => {
    for (let minute = 0; minute < 10; minute += 2) await write(minute * 60, minute * 60 + 120, sampleOf(1, 120));
    const { stepMs, points } = await readQuerySeries(pool, { ...scope(0, 600), queryId: 1 });
    expect(stepMs).toBe(2 * MINUTE_MS);
    expect(points.map(({ coverage, figures }) => [coverage, figures.callsPerSecond])).toEqual(
      Array(5).fill(["measured", 1]),
    );
  });

  it("prices hits at the last measured cost while nothing misses", async () => {
    await write(0, 5, sampleOf(1, 10, 0, 8), sampleOf(2, 1000, 0, 1));
    await write(600, 605, sampleOf(1, 5000, 5000), sampleOf(2, 1000, 0, 1));
    await rollUp(pool, clusterId, T0 + 605_000);
    const expected = { cpuSavedCores: 4, cpuMsPerCall: 0, cpuMsPerExecution: null };
    expect(await figuresIn(scope(600, 605))).toMatchObject(expected);
    expect((await readQuerySeries(pool, { ...scope(600, 605), queryId: 1 })).points[0].figures).toMatchObject(expected);
    expect((await readClusterSeries(pool, scope(600, 605))).points[0].figures.cpuSavedCores).toBe(4);
  });
});

describe("nodes", () => {
  it("keep counters as sums, levels as means, and what was not measured as absent", async () => {
    const node = (connections) => ({ nodeId: 7, counters: { queries: 50, hits: 0 }, gauges: { connections } });
    const placements = [{ queryId: 1, nodeId: 70_000, calls: 9, hits: 4 }];
    await writeBatch(pool, { ...scope(0, 5), nodes: [node(1)], placements });
    await writeBatch(pool, { ...scope(5, 10), nodes: [node(2)], placements });
    await writeBatch(pool, scope(10, 15));
    expect((await readNodeTotals(pool, scope(0, 60))).nodes.get(7)).toEqual({
      counters: { queries: 100, hits: 0 },
      rates: { queries: 10, hits: 0 },
      gauges: { connections: 1.5 },
    });
    const { points } = await readNodeSeries(pool, { ...scope(0, 15), nodeId: 7 });
    expect(points.map(({ coverage }) => coverage)).toEqual(["measured", "measured", "gap"]);
    expect((await readPlacementCounts(pool, scope(0, 60))).get(1)).toEqual([{ nodeId: 70_000, calls: 18, hits: 8 }]);
  });
});

describe("maintenance", () => {
  const writeHours = async (hours) => {
    for (let hour = 0; hour < hours; hour++) await write(hour * 3600, hour * 3600 + 5, sampleOf(1, 100));
  };

  it("doubles nothing when replicas race each other and late batches", async () => {
    await writeHours(8);
    const nowMs = T0 + 9 * HOUR_MS;
    const maintain = () => rollUp(pool, clusterId, nowMs).then(() => applyRetention(pool, nowMs));
    await Promise.all([maintain(), maintain(), writeHours(8), maintain()]);
    expect(await callsOf(ALL_TIME)).toBe(1600);
  });

  it("loses nothing when its connection is killed between any two statements", async () => {
    await writeHours(2);
    const nowMs = T0 + 4 * HOUR_MS;
    for (let allowed = 1, isDone = false; !isDone; allowed++) {
      let left = allowed;
      const dying = {
        query: (...args) => pool.query(...args),
        async connect() {
          const client = await pool.connect();
          const query = (...args) =>
            left-- > 0 ? client.query(...args) : client.query("SELECT pg_terminate_backend(pg_backend_pid())");
          return { query, release: (destroy) => client.release(destroy) };
        },
      };
      isDone = await rollUp(dying, clusterId, nowMs)
        .then(() => applyRetention(dying, nowMs))
        .then(
          () => true,
          (error) => (error.code === "57P01" ? false : Promise.reject(error)),
        );
      expect(await callsOf(ALL_TIME)).toBe(200);
    }
    expect(keptFrom(await readState(pool, clusterId), 0)).toBeGreaterThan(T0 + HOUR_MS);
  });

  it("rolls up a cluster that nobody maintains before dropping its detail, and says what a range covers", async () => {
    await writeHours(1);
    await applyRetention(pool, T0 + 3 * DAY_MS);
    const { fromMs, toMs, queries } = await readQueryMeasures(pool, scope(61, 62));
    expect([fromMs, toMs, queries.get(1).counts.calls]).toEqual([T0, T0 + 10 * MINUTE_MS, 100]);
    expect((await readStorage(pool)).partitions.filter(({ level, fromMs }) => level < 2 && fromMs === T0)).toEqual([]);
  });

  it("leaves a partition for later while a backup holds it", async () => {
    await writeHours(1);
    const backup = await pool.connect();
    await backup.query("BEGIN; LOCK history.pages IN ACCESS SHARE MODE");
    await applyRetention(pool, T0 + 3 * HOUR_MS);
    await write(9 * 86_400, 9 * 86_400 + 5, sampleOf(1, 1));
    expect(keptFrom(await readState(pool, clusterId), 0)).toBe(0);
    backup.release(true);
  });

  it("drops the oldest detail first, and no more than its budget needs", async () => {
    await writeHours(2);
    const nowMs = T0 + 2 * HOUR_MS;
    await rollUp(pool, clusterId, nowMs);
    await applyRetention(pool, nowMs);
    const before = await readStorage(pool);
    await pool.query(`INSERT INTO "Setting" VALUES ($1, $2)`, [BUDGET_SETTING, before.bytes - 1]);
    await applyRetention(pool, nowMs);
    const { partitions } = await readStorage(pool);
    const dropped = before.partitions.filter(({ suffix }) => !partitions.some((kept) => kept.suffix === suffix));
    expect(dropped).toMatchObject([{ level: 0, fromMs: T0 }]);
    expect(await callsOf(ALL_TIME)).toBe(200);
  });

  it("drops detail and keeps totals when over its budget", async () => {
    await writeHours(3);
    await pool.query(`INSERT INTO "Setting" VALUES ($1, '1')`, [BUDGET_SETTING]);
    await applyRetention(pool, T0 + 13 * HOUR_MS);
    const { fromMs, toMs } = await readQueryMeasures(pool, scope(3601, 3602));
    expect(toMs - fromMs).toBe(10 * MINUTE_MS);
    expect(await callsOf(ALL_TIME)).toBe(300);
  });
});

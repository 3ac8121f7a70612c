import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { quantileMs, sizeOf } from "./distribution.ts";
import { NO_COUNTS, packBatch, unpackQuery } from "./layout.ts";
import { mergeRecords, sumRecords } from "./records.ts";
import { NODE_COUNTERS, NODE_GAUGES } from "./sample.ts";
import { shareOf } from "./spread.ts";

const SEEDED = { seed: 7, numRuns: 200 };
const pack = (queries) => packBatch({ queries, nodes: [], placements: [] }, 5000).query;
function unpack(...lists) {
  const queries = new Map();
  sumRecords(lists, (id, tally) => queries.set(id, unpackQuery(tally)));
  return queries;
}

const sample = fc
  .record({
    queryId: fc.integer({ min: 1, max: 2 ** 31 - 2 }),
    hits: fc.nat(1000),
    misses: fc.integer({ min: 1, max: 1000 }),
    cpuUs: fc.maxSafeNat(),
    buckets: fc.uniqueArray(fc.tuple(fc.nat(449), fc.integer({ min: 1, max: 1e6 })), {
      selector: ([bucket]) => bucket,
    }),
  })
  .map(({ queryId, hits, misses, cpuUs, buckets }) => ({
    ...NO_COUNTS,
    ...{ queryId, calls: hits + misses, hits, doubtful: misses >> 1, executions: misses, cpuExecutions: misses, cpuUs },
    histogram: new Map(buckets),
  }));

describe("packed records", () => {
  it("read back exactly, up to 2^53", () => {
    const property = fc.property(fc.uniqueArray(sample, { selector: ({ queryId }) => queryId }), (samples) => {
      const read = unpack(mergeRecords(samples.map((each) => pack([each]))));
      for (const { queryId, histogram, ...counts } of samples) {
        expect(read.get(queryId).counts).toEqual(counts);
        expect(new Map([...read.get(queryId).distribution.entries()].filter(([, count]) => count))).toEqual(histogram);
      }
    });
    fc.assert(property, { ...SEEDED, numRuns: 40 });
  });

  it("keep the bytes of layout 1, on which stored history depends", () => {
    const counts = Object.fromEntries(
      Object.keys(NO_COUNTS)
        .sort()
        .map((name, place) => [name, place + 1]),
    );
    const nodes = [
      {
        nodeId: 2,
        counters: { [NODE_COUNTERS[0]]: 1, selectTimeUs: 2 },
        gauges: { connections: 3, bufferPoolUsedBytes: 4 },
      },
    ];
    const packed = packBatch(
      { queries: [{ ...counts, queryId: 300, histogram: new Map([[100, 70]]) }], nodes, placements: [] },
      1,
    );
    expect([packed.query, packed.node].map((bytes) => Buffer.from(bytes).toString("hex"))).toMatchInlineSnapshot(`
      [
        "ac02100c28240414183430201c082c9b6c0200",
        "02040407150807610c070b1000",
      ]
    `);
    expect([...NODE_COUNTERS, ...NODE_GAUGES].join(" ")).toMatchInlineSnapshot(
      `"queries hits cacheLookups cacheStores cacheEvictions bypasses selects cpuUs pagesRead preparedExecutions preparedTimeUs cacheInvalidations cacheLockWaitUs selectTimeUs selectRowsExamined connections cacheBytes cacheLimitBytes cacheEntries cpuCores replicaLagS replicationLagBytes bufferPoolBytes bufferPoolUsedBytes"`,
    );
  });
});

describe("a batch cut into parts", () => {
  it("adds up exactly, and no part has more hits than calls or time without an execution", () => {
    const cuts = fc.uniqueArray(fc.integer({ min: 1, max: 299_999 }), { maxLength: 12 });
    const property = fc.property(sample, cuts, (each, at) => {
      const records = pack([{ ...each, cpuUs: each.cpuUs % 1e12 }]);
      const edges = [0, ...at.toSorted((a, b) => a - b), 300_000];
      const whole = { fromMs: 0, toMs: 300_000 };
      const parts = edges
        .slice(1)
        .map((toMs, place) => shareOf("query", records, whole, { fromMs: edges[place], toMs }));
      expect(unpack(...parts)).toEqual(unpack(records));
      for (const { counts } of parts.flatMap((part) => [...unpack(part).values()])) {
        expect(counts.hits + counts.doubtful).toBeLessThanOrEqual(counts.calls);
        expect(counts.executions).toBe(counts.calls - counts.hits);
        expect(counts.executions > 0 || counts.cpuUs === 0).toBe(true);
      }
    });
    fc.assert(property, SEEDED);
  });

  it("spreads rare calls over the whole period", () => {
    const records = pack(Array.from({ length: 1000 }, (_, id) => ({ ...NO_COUNTS, queryId: id + 1, calls: 1 })));
    const fromMs = Date.UTC(2027, 0);
    const tenth = shareOf("query", records, { fromMs, toMs: fromMs + 1000 }, { fromMs, toMs: fromMs + 100 });
    expect(Math.abs(unpack(tenth).size - 100)).toBeLessThan(10);
  });
});

describe("the backend p95", () => {
  it("is within 2.4% of the exact timings", () => {
    const timings = fc.array(fc.double({ min: 0.011, max: 60_000, noNaN: true }), {
      minLength: 1,
      maxLength: 200,
      size: "max",
    });
    const property = fc.property(timings, (timesMs) => {
      const distribution = Array(450).fill(0);
      for (const ms of timesMs) distribution[Math.ceil(50 * Math.log10(ms / 0.01))]++;
      const exact = timesMs.toSorted((a, b) => a - b)[Math.ceil((sizeOf(distribution) * 95) / 100) - 1];
      expect(Math.abs(quantileMs(distribution, 0.95) / exact - 1)).toBeLessThan(0.024);
    });
    fc.assert(property, SEEDED);
  });
});

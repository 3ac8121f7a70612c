import { expect, test } from "vitest";
import { judgeQueryCache } from "./query-cache.ts";

const ON = { cacheLimitBytes: 2 ** 24 };
const SELECTS = 100_000;

test.each([
  ["frequent hits and a free lock", 0.89, 14, 0.1, "helping"],
  ["a contended lock in front of heavy queries", 0.67, 1600, 241, "helping"],
  ["a contended lock in front of cheap queries", 0.86, 80, 44, "hurting"],
  ["a saving that barely beats the wait", 0.5, 160, 44, "marginal"],
  ["one hit in five", 0.2, 500, 0.1, "marginal"],
  ["hardly any hits", 0.03, 500, 0.1, "hurting"],
])("%s", (_, hitRatio, missUs, waitUs, verdict) => {
  const counters = {
    cacheLookups: SELECTS,
    hits: SELECTS * hitRatio,
    selectTimeUs: SELECTS * (1 - hitRatio) * missUs,
    cacheLockWaitUs: SELECTS * waitUs,
  };
  expect(judgeQueryCache(counters, ON).verdict).toBe(verdict);
});

test.each([
  ["a contended lock in front of lookups", 44, 1, 0, "marginal"],
  ["a free lock in front of lookups", 0.1, 1, 0, "helping"],
  ["a contended lock in front of range reads", 44, 300, 0, "helping"],
  ["a contended lock in front of lookups on disk", 44, 1, 1, "helping"],
])("on a crowded server, where every miss looks dear: %s", (_, waitUs, rows, pages, verdict) => {
  const misses = 14_000;
  const counters = {
    cacheLookups: SELECTS,
    hits: SELECTS - misses,
    selectTimeUs: misses * 600,
    selectRowsExamined: misses * rows,
    pagesRead: misses * pages,
    cacheLockWaitUs: SELECTS * waitUs,
  };
  expect(judgeQueryCache(counters, ON).verdict).toBe(verdict);
});

test("gives its evidence, and says when the lock is not measured", () => {
  const { message, evidence } = judgeQueryCache({ cacheLookups: SELECTS, hits: 5000, cacheEvictions: 90_000 }, ON);
  expect(message).toContain("a larger cache");
  expect(evidence.join(" ")).toMatch(/5% of 100,000 selects.*memory 90,000.*not measured/);
});

test("gives no verdict without a cache or without traffic", () => {
  const verdicts = [{}, { cacheLimitBytes: 0 }, ON].map(
    (gauges) => judgeQueryCache({ cacheLookups: 9 }, gauges).verdict,
  );
  expect(verdicts).toEqual(["unknown", "off", "unknown"]);
});

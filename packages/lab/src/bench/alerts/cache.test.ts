import { expect, test } from "vitest";
import { cohortCache, exactCache, KEY_MIXES, keysFor } from "./cache.ts";
import { createDraws } from "./draws.ts";

function ratios(build, classes, ttlMs, polls) {
  const cache = build(classes, ttlMs, createDraws(1));
  return Array.from({ length: polls }, () => cache({ callsPerSecond: 200, uniquePerSecond: 0 })).map(
    ({ calls, hits }) => hits / calls,
  );
}

const mean = (values) => values.reduce((sum, value) => sum + value) / values.length;

test.each([
  ["even", 5000, 0.6],
  ["skewed", 60_000, 0.9],
  ["long tail", 300_000, 0.8],
])("the cohort cache follows the exact one, dips included, with %s keys and a TTL of %i ms", (mix, ttlMs, ratio) => {
  const classes = keysFor(KEY_MIXES[mix], ratio, 200, ttlMs);
  const [exact, cohort] = [exactCache, cohortCache].map((build) => ratios(build, classes, ttlMs, 300));
  expect(mean(exact)).toBeCloseTo(ratio, 1);
  expect(Math.abs(mean(cohort) - mean(exact))).toBeLessThan(0.01);
  expect(mean(cohort.map((value, poll) => Math.abs(value - exact[poll])))).toBeLessThan(0.03);
});

import { expect, test } from "vitest";
import { MINUTE_MS } from "../time/units.ts";
import { replayRule } from "./rule-watch.ts";

const BORN = [{ atMs: 0, ttlMs: 0 }];
const FLOOR = { metric: "hit-ratio-floor", threshold: 0.8, forMs: 2 * MINUTE_MS };

/** The minutes at which the rule fires and ends, given one value a minute. */
function replay(rule, values, { calls = 600, changes = BORN } = {}) {
  const readings = values.map((value, index) => ({
    atMs: (index + 1) * MINUTE_MS,
    spanMs: MINUTE_MS,
    calls,
    hitRatio: value,
    p95Ms: value,
    cpuMsPerCall: value,
  }));
  return replayRule(rule, readings, changes).map(({ firedMs, endedMs }) => [
    firedMs / MINUTE_MS,
    endedMs && endedMs / MINUTE_MS,
  ]);
}

test.each([
  [
    "a floor fires once it has lasted, and ends after three clear minutes",
    FLOOR,
    [0.9, 0.5, 0.5, 0.9, 0.9, 0.9],
    [[3, 6]],
  ],
  ["a shorter breach does not fire", FLOOR, [0.9, 0.5, 0.9, 0.5, 0.9], []],
  ["hovering at the floor is one alert", FLOOR, [0.79, 0.79, 0.82, 0.83, 0.81, 0.82, 0.78, 0.79], [[2, null]]],
  ["a missing figure is not a recovery", FLOOR, [0.5, 0.5, null, null, null, null], [[2, null]]],
  [
    "a drop is measured from the usual ratio",
    { ...FLOOR, metric: "hit-ratio-drop", threshold: 0.25 },
    [0.6, 0.6, 0.6, 0.6, 0.6, 0.5, 0.4, 0.4],
    [[8, null]],
  ],
  [
    "p95 fires above its limit",
    { ...FLOOR, metric: "p95", threshold: 50 },
    [10, 60, 60, 48, 48, 48, 10, 10, 10],
    [[3, 9]],
  ],
  ["CPU per query fires above its limit", { ...FLOOR, metric: "cpu-per-query", threshold: 2 }, [1, 3, 3], [[3, null]]],
])("%s", (_, rule, values, expected) => {
  expect(replay(rule, values)).toEqual(expected);
});

test("three calls a minute are too few to judge", () => {
  expect(replay(FLOOR, Array(60).fill(1 / 3), { calls: 3 })).toEqual([]);
});

test("the time before a cache, its warm-up and its pauses are passed over", () => {
  const changes = [
    { atMs: 3 * MINUTE_MS, ttlMs: 2 * MINUTE_MS },
    { atMs: 8 * MINUTE_MS, ttlMs: null },
  ];
  expect(replay(FLOOR, Array(15).fill(0), { changes })).toEqual([[7, 9]]);
});

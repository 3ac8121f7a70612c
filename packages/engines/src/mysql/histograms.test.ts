import { expect, test } from "vitest";
import { planHistogramRead } from "./histograms.ts";

test("a few digests are looked up, and many are read in one scan", () => {
  expect([5, 900].map((moved) => planHistogramRead(moved, 1000).scan)).toEqual([false, true]);
});

test("reads are never closer than 15 s, and further apart as they cost more", () => {
  const intervals = [10, 1000, 1200, 1300, 10_000].map((digests) => planHistogramRead(digests, digests).intervalS);
  expect(intervals).toEqual([15, 60, 60, 120, 600]);
});

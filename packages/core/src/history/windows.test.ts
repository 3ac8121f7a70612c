import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { DAY_MS, HOUR_MS } from "../time/units.ts";
import { NO_COUNTS } from "./layout.ts";
import { keptFrom, planBuckets, shorten, snapOutward } from "./plan.ts";
import { pointsOf } from "./points.ts";
import { floorTo, LONGEST_RANGE_MS, TIERS } from "./tiers.ts";
import { chartWindows, localTime } from "./windows.ts";

const NOW_MS = Date.UTC(2027, 0, 2, 10, 17, 33);
const EVER = { fromMs: 0, toMs: NOW_MS };
const STEADY = {
  keptFromMs: TIERS.map(({ keepMs, partitionMs }) => floorTo(NOW_MS - keepMs, partitionMs)),
  completeUntilMs: TIERS.map(({ stepMs }) => floorTo(NOW_MS - 5000, stepMs)),
};
const ALL_KEPT = { ...STEADY, keptFromMs: [] };

describe("a range", () => {
  const ago = fc.oneof(fc.nat(3 * HOUR_MS), fc.nat(3 * DAY_MS), fc.nat(40 * DAY_MS), fc.nat(LONGEST_RANGE_MS));
  const range = fc
    .tuple(ago, ago)
    .map(([a, b]) => ({ fromMs: NOW_MS - Math.max(a, b) - 1, toMs: NOW_MS - Math.min(a, b) }));

  it("is tiled by fewer than 90 kept buckets, with no gap or overlap", () => {
    const property = fc.property(range, (asked) => {
      const snapped = snapOutward(STEADY, asked);
      const buckets = planBuckets(STEADY, snapped, EVER);
      expect([snapped.fromMs, ...buckets.map(({ toMs }) => toMs)]).toEqual([
        ...buckets.map(({ fromMs }) => fromMs),
        snapped.toMs,
      ]);
      expect(buckets.every(({ level, fromMs }) => fromMs >= keptFrom(STEADY, level))).toBe(true);
      expect(buckets.length).toBeLessThan(90);
    });
    fc.assert(property, { seed: 3, numRuns: 300 });
  });

  it("is covered just once by a shortcut, which never has more buckets", () => {
    const property = fc.property(range, (asked) => {
      const { fromMs, toMs } = snapOutward(STEADY, asked);
      const plan = planBuckets(STEADY, { fromMs, toMs }, EVER);
      const { added, takenAway } = shorten(STEADY, plan, () => true);
      const all = [...added, ...takenAway];
      const over = (buckets, atMs) => buckets.filter((each) => each.fromMs <= atMs && atMs < each.toMs).length;
      for (const atMs of all.flatMap((each) => [each.fromMs, each.toMs])) {
        expect(over(added, atMs) - over(takenAway, atMs)).toBe(Number(atMs >= fromMs && atMs < toMs));
      }
      expect(all.every(({ level, fromMs }) => fromMs >= keptFrom(STEADY, level))).toBe(true);
      expect(all.length).toBeLessThanOrEqual(plan.length);
    });
    fc.assert(property, { seed: 3, numRuns: 100 });
  });

  it("is charted in windows whose buckets cover it all, in any zone", () => {
    const property = fc.property(
      range,
      fc.constantFrom("UTC", "Asia/Kathmandu", "America/Santiago"),
      (asked, timeZone) => {
        const { windows } = chartWindows(STEADY, asked, 5000, { timeZone });
        const { fromMs, toMs } = snapOutward(STEADY, asked);
        const buckets = windows.flatMap((window) => planBuckets(STEADY, window, EVER));
        expect(buckets.reduce((sum, bucket) => sum + bucket.toMs - bucket.fromMs, 0)).toBe(toMs - fromMs);
        expect(windows.length).toBeLessThanOrEqual(302);
      },
    );
    fc.assert(property, { seed: 3, numRuns: 60 });
  });
});

describe("days", () => {
  it.each([
    ["Europe/Paris", "2026-03-28T00:00:00+01:00", [24, 23, 24]],
    ["Europe/Paris", "2026-10-24T00:00:00+02:00", [24, 25, 24]],
    ["Australia/Lord_Howe", "2026-10-03T00:00:00+10:30", [24, 23.5, 24]],
    ["America/Santiago", "2026-09-05T00:00:00-04:00", [24, 23, 24]],
  ])("start at midnight in %s from %s, however long they are", (timeZone, from, hours) => {
    const fromMs = Date.parse(from);
    const { windows } = chartWindows(ALL_KEPT, { fromMs, toMs: fromMs + 4 * DAY_MS }, 5000, {
      stepMs: DAY_MS,
      timeZone,
    });
    expect(windows.slice(0, 3).map((window) => (window.toMs - window.fromMs) / HOUR_MS)).toEqual(hours);
    expect(localTime(windows[3].fromMs, timeZone)).toContain("T00:00:00");
  });
});

describe("the p95 of a series", () => {
  const windowAt = (second, distribution = []) => ({
    ...{ fromMs: second * 1000, toMs: second * 1000 + 5000, polledMs: 5000, grainMs: 5000, distribution },
    counts: { ...NO_COUNTS, calls: 1, executions: 1 },
  });

  it("comes from the histogram that was read next, and is unknown until one is", () => {
    const slow = [...Array(200).fill(0), 9];
    const windows = Array.from({ length: 14 }, (_, place) => windowAt(place * 5, place === 8 ? slow : []));
    const p95s = pointsOf(windows, 5000, null).map(
      ({ figures }) => figures.backendP95Ms && Math.round(figures.backendP95Ms),
    );
    expect(p95s).toEqual([...Array(12).fill(98), null, null]);
  });
});

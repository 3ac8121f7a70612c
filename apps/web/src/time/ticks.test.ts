import fc from "fast-check";
import { expect, test } from "vitest";
import { zoneName } from "./format.ts";
import { timeTicks } from "./ticks.ts";
import { fromWallClock, toWallClock } from "./wall-clock.ts";

const ZONES = ["UTC", "America/New_York", "Asia/Kathmandu", "Australia/Lord_Howe", "America/Santiago"];

function labels(from, to, count, zone) {
  const { ticks, label } = timeTicks(Date.parse(from), Date.parse(to), count, zone);
  return ticks.map(label);
}

test("an hour that the clocks repeat is labelled twice", () => {
  expect(labels("2026-11-01T04:00Z", "2026-11-01T07:00Z", 3, "America/New_York")).toEqual([
    "1 Nov",
    "01:00",
    "01:00",
    "02:00",
  ]);
});

test("days start at the zone's midnight on both sides of a change", () => {
  const { ticks } = timeTicks(Date.parse("2027-03-13T00:00Z"), Date.parse("2027-03-16T00:00Z"), 3, "America/New_York");
  expect(ticks).toEqual(["2027-03-13T05:00Z", "2027-03-14T05:00Z", "2027-03-15T04:00Z"].map(Date.parse));
});

test("a zone with an odd offset gets round ticks and its own name", () => {
  expect(labels("2027-01-01T00:00Z", "2027-01-01T03:00Z", 3, "Asia/Kathmandu")).toEqual(["06:00", "07:00", "08:00"]);
  expect(zoneName(Date.parse("2027-01-01"), "Asia/Kathmandu")).toBe("UTC+5:45");
});

test("a skipped time moves forward and a repeated one means the first", () => {
  expect(fromWallClock(Date.parse("2027-03-14T02:30Z"), "America/New_York")).toBe(Date.parse("2027-03-14T07:30Z"));
  expect(fromWallClock(Date.parse("2026-11-01T01:30Z"), "America/New_York")).toBe(Date.parse("2026-11-01T05:30Z"));
});

test("any range up to five years gets a few ticks inside it, and clock times convert back", () => {
  const start = fc.integer({ min: Date.parse("2020-01-01"), max: Date.parse("2030-01-01") });
  const property = fc.property(
    start,
    fc.integer({ min: 45, max: 112 }),
    fc.constantFrom(...ZONES),
    (fromMs, size, zone) => {
      const toMs = fromMs + 10 ** (size / 10);
      const { ticks } = timeTicks(fromMs, toMs, 8, zone);
      expect(ticks.filter((ms) => ms < fromMs || ms > toMs)).toEqual([]);
      expect(ticks.length).toBeGreaterThanOrEqual(2);
      expect(ticks.length).toBeLessThanOrEqual(10);
      const wall = toWallClock(fromMs, zone);
      expect(toWallClock(fromWallClock(wall.getTime(), zone), zone)).toEqual(wall);
    },
  );
  fc.assert(property, { seed: 1 });
});

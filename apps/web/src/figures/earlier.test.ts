import { HOUR_MS } from "@cachedeck/core/time/units";
import { expect, test } from "vitest";
import { shiftOf } from "./earlier.ts";

const afterClocksWentForward = Date.parse("2027-03-28T10:00:00Z");

test("yesterday is the same time on the clock, across a daylight-saving change", () => {
  expect(shiftOf("1d", afterClocksWentForward, "Europe/Berlin")).toBe(23 * HOUR_MS);
  expect(shiftOf("1d", afterClocksWentForward, "UTC")).toBe(24 * HOUR_MS);
});

test("a part of a day is taken as it is", () => {
  expect(shiftOf("12h", afterClocksWentForward, "Europe/Berlin")).toBe(12 * HOUR_MS);
});

test.each(["", "soon", "5", "0s"])("%j is no shift", (text) => {
  expect(shiftOf(text, afterClocksWentForward, "UTC")).toBeNull();
});

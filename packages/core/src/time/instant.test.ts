import { expect, test } from "vitest";
import { parseInstant } from "./instant.ts";

const NOW = Date.parse("2027-01-31T12:00:00Z");

test.each([
  ["now", "2027-01-31T12:00:00.000Z"],
  ["now-15m", "2027-01-31T11:45:00.000Z"],
  ["NOW - 1 day", "2027-01-30T12:00:00.000Z"],
  ["now+1h", "2027-01-31T13:00:00.000Z"],
  ["2027-01-02", "2027-01-02T00:00:00.000Z"],
  ["2027-01-02 09:30", "2027-01-02T09:30:00.000Z"],
  ["2027-01-02T09:30:00.123456Z", "2027-01-02T09:30:00.123Z"],
  ["2027-01-02T09:30:00-0530", "2027-01-02T15:00:00.000Z"],
  ["2027-01-02T09:30:00 09:00", "2027-01-02T00:30:00.000Z"],
])("reads %s", (text, iso) => expect(new Date(parseInstant(text, NOW)).toISOString()).toBe(iso));

test.each(["", "yesterday", "1798880000", "2027-02-30", "2027-13-01", "2027-01-02T25:00", "now-"])(
  "refuses %j",
  (text) => expect(() => parseInstant(text, NOW)).toThrow("is not a time"),
);

test("an offset needs a unit", () => expect(() => parseInstant("now-15", NOW)).toThrow("needs a unit"));

import { expect, test } from "vitest";
import { DASH, formatBytes, formatChange, formatCores, formatMs, formatNumber, formatPercent } from "./format.ts";

test.each([
  [formatNumber, 1234, "1.23K"],
  [formatNumber, 0.0123, "0.012"],
  [formatNumber, 0.00001, "<0.001"],
  [formatCores, 1.001, "1 core"],
  [formatMs, 0, "0 ms"],
  [formatMs, 0.0456, "45.6 µs"],
  [formatMs, 999.7, "1 s"],
  [formatBytes, 1536, "1.5 KiB"],
  [formatChange, -0.25, "−25%"],
])("figures have three digits and a fitting unit (%#)", (format, value, text) => {
  expect(format(value)).toBe(text);
});

test("only none and all show as 0% and 100%", () => {
  expect([0, 0.0001, 0.9999, 1].map(formatPercent)).toEqual(["0%", "<0.1%", ">99.9%", "100%"]);
});

test.each([null, undefined, Number.NaN, Infinity])("%s is a dash, never a zero", (value) => {
  expect(formatMs(value)).toBe(DASH);
});

import fc from "fast-check";
import { expect, test } from "vitest";
import { formatDuration, parseDuration } from "./duration.ts";
import { duration } from "./duration-field.ts";

test.each([
  ["500ms", 500],
  ["30s", 30_000],
  [" 5 min ", 300_000],
  ["1.5h", 5_400_000],
  [".5 Seconds", 500],
  ["1h30m", 5_400_000],
  ["1 day, 2 hours and 5 minutes", 93_900_000],
  ["2w", 1_209_600_000],
  ["0s", 0],
])("reads %j", (text, ms) => expect(parseDuration(text)).toBe(ms));

test.each([
  ["30", "needs a unit"],
  ["-5s", "negative"],
  ["", "not a duration"],
  ["1h 30", "not a duration"],
  ["1,5s", "not a duration"],
  ["5 parsecs", "not a unit"],
  ["5 constructor", "not a unit"],
  ["0.1ms", "shorter than a millisecond"],
  ["999y", "longer than 100 years"],
  ["1s".repeat(1000), "too long"],
])("refuses case %# with its cause", (text, cause) => expect(() => parseDuration(text)).toThrow(cause));

test("a formatted duration reads back exactly", () => {
  expect([1500, 90_000, 0].map(formatDuration)).toEqual(["1.5s", "1m 30s", "0s"]);
  const anyMs = fc.oneof(fc.nat(100_000), fc.integer({ min: 0, max: 3e12 }));
  fc.assert(
    fc.property(anyMs, (ms) => parseDuration(formatDuration(ms)) === ms),
    { seed: 1, numRuns: 1000 },
  );
});

test("the schema gives whole milliseconds or an issue, whatever is typed", () => {
  expect(duration.safeParse(30).error?.issues[0]?.message).toContain("with its unit");
  const typed = fc.string({ unit: fc.constantFrom(..."0159. ,-smhde+"), maxLength: 8 });
  fc.assert(
    fc.property(typed, (text) => {
      const { success, data = -1 } = duration.safeParse(text);
      return !success || (Number.isSafeInteger(data) && data >= 0);
    }),
    { seed: 1, numRuns: 2000 },
  );
});

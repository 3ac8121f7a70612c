import { expect, test } from "vitest";
import { occupancyOf, purgePeriodMs } from "./purge.ts";

const TRAITS = { aboveShare: 0.03, entryBytes: 3840, everyMs: 500, batchBytesPerEntry: 38.4, listedBytes: 120 };
const LIMIT_BYTES = 400e6;
/** The entries at each poll, 100 stores a second, 160 bytes a result. A fall is a purge. */
function periodAfter(...counts) {
  const readings = counts.map((entries, n) => {
    const purged = n === 0 ? 0 : counts[n - 1] + 500 - entries;
    return { periodMs: 5000, stores: 500, purged, entries, bytes: entries * 4000, limitBytes: LIMIT_BYTES };
  });
  return purgePeriodMs(occupancyOf(readings, TRAITS), LIMIT_BYTES, TRAITS);
}

test("a cache with few live entries is purged each time that it has filled to its mark", () => {
  expect(periodAfter(2000, 2500, 3000, 1000, 1500)).toBe(20_000);
});

test("a cache that stays past its mark is purged as each batch gathers", () => {
  expect(periodAfter(7000, 7000, 7000)).toBeCloseTo(9850);
});

test("a cache that stores nothing is never purged", () => {
  expect(purgePeriodMs(occupancyOf([], TRAITS), LIMIT_BYTES, TRAITS)).toBe(Infinity);
});

import fc from "fast-check";
import { expect, test } from "vitest";
import { diffTotals } from "./diff.ts";

const FIELDS = ["calls", "time"] as const;
const row = (calls: bigint, time: bigint) => ({ calls, time });

test("a new row counts from zero", () => {
  expect(diffTotals(FIELDS, undefined, row(3n, 30n))).toEqual({ calls: 3, time: 30 });
});

test("one falling counter restarts the whole row from zero", () => {
  expect(diffTotals(FIELDS, row(10n, 900n), row(12n, 40n))).toEqual({ calls: 12, time: 40 });
});

test("any rise is recovered exactly, across a wrap at 2^64 too", () => {
  const start = fc.bigInt(0n, 2n ** 64n - 1n);
  fc.assert(
    fc.property(start, fc.maxSafeNat(), (time, rise) => {
      const after = row(2n, BigInt.asUintN(64, time + BigInt(rise)));
      expect(diffTotals(FIELDS, row(1n, time), after)).toEqual({ calls: 1, time: rise });
    }),
    { seed: 1, examples: [[2n ** 64n - 5n, 10]] },
  );
});

import fc from "fast-check";
import { expect, test } from "vitest";
import { diffRows, diffTotals } from "./diff.ts";

const FIELDS = ["calls", "time"] as const;
const row = (calls: bigint, time: bigint) => ({ calls, time });

test("the first reading is only a baseline", () => {
  expect(diffRows(FIELDS, null, new Map([["a", row(1_000_000n, 5n)]])).size).toBe(0);
});

test("a new row counts from zero, an idle one is left out, and the baseline stays as it was", () => {
  const baseline = new Map([["idle", row(7n, 70n)]]);
  const current = new Map([...baseline, ["new", row(3n, 30n)]]);
  expect(diffRows(FIELDS, baseline, current)).toEqual(new Map([["new", { calls: 3, time: 30 }]]));
  expect(baseline).toEqual(new Map([["idle", row(7n, 70n)]]));
});

test("one falling counter restarts the whole row from zero", () => {
  expect(diffTotals(FIELDS, row(10n, 900n), row(12n, 40n))).toEqual({ calls: 12, time: 40 });
});

test("a row that the caller knows to be new counts from zero although it rose", () => {
  const deltas = diffRows(FIELDS, new Map([["a", row(5n, 5n)]]), new Map([["a", row(9n, 9n)]]), () => true);
  expect(deltas.get("a")).toEqual({ calls: 9, time: 9 });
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

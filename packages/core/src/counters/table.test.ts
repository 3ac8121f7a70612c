import { deserialize, serialize } from "node:v8";
import fc from "fast-check";
import { expect, test } from "vitest";
import { rowsIn, tableOf, withRows } from "./table.ts";

const counter = fc.bigInt(0n, 2n ** 64n - 1n);
const rows = fc
  .array(fc.tuple(fc.constantFrom("a", "b", "c", "d"), fc.record({ calls: counter, time: counter })))
  .map((entries) => new Map(entries.map(([key, row]) => [key, { ...row }])));

test("a stored table takes new rows as a map would, and the table before stays as it was", () => {
  fc.assert(
    fc.property(rows, rows, (first, second) => {
      const before = deserialize(serialize(tableOf(["calls", "time"], first)));
      expect(rowsIn(withRows(before, second))).toEqual(new Map([...first, ...second]));
      expect(rowsIn(before)).toEqual(first);
    }),
    { seed: 1 },
  );
});

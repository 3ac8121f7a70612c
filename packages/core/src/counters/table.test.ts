import { deserialize, serialize } from "node:v8";
import fc from "fast-check";
import { expect, test } from "vitest";
import { diffTotals } from "./diff.ts";
import { forEachRise, rowsIn, tableOf, withRows } from "./table.ts";

const counter = fc.bigInt(0n, 2n ** 64n - 1n);
const rows = fc
  .array(fc.tuple(fc.constantFrom("a", "b", "c", "d"), fc.record({ calls: counter, time: counter })))
  .map((entries) => new Map(entries.map(([key, row]) => [key, { ...row }])));

test("a stored table takes new rows as a map would, and the table before stays as it was", () => {
  fc.assert(
    fc.property(rows, rows, (first, second) => {
      const before = deserialize(serialize(tableOf(["calls", "time"], first)));
      expect(rowsIn(withRows(before, tableOf(["calls", "time"], second)))).toEqual(new Map([...first, ...second]));
      expect(rowsIn(before)).toEqual(first);
    }),
    { seed: 1 },
  );
});

test("the rows of a table rise as they do one by one", () => {
  const fields = ["calls", "time"];
  fc.assert(
    fc.property(rows, rows, (first, second) => {
      const found = [];
      forEachRise(tableOf(fields, first), tableOf(fields, second), 2, (key, [calls, time]) => {
        found.push([key, { calls, time }]);
      });
      expect(found).toEqual([...second].map(([key, row]) => [key, diffTotals(fields, first.get(key), row)]));
    }),
    { seed: 1 },
  );
});

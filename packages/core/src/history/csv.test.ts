import { expect, it } from "vitest";
import { toCsv } from "./csv.ts";

const cell = (value) => toCsv(["a"], [[value]]).slice('\uFEFF"a"\r\n'.length, -2);

it.each(["=1+1", "+x", "-- note", "@SUM(A1)", " =x", "\tx", "＝x", "007", "1e5", "3/4", "true"])(
  "keeps %j from being read as a formula or a value",
  (text) => expect(cell(text)).toBe(`"'${text}"`),
);

it("quotes text, and leaves numbers as numbers and the unknown empty", () => {
  expect(['SELECT "a", b\nFROM é', -1.5, null].map(cell)).toEqual(['"SELECT ""a"", b\nFROM é"', "-1.5", ""]);
});

import fc from "fast-check";
import { expect, test } from "vitest";
import { analyseStatement } from "../safety/statement.ts";
import { fingerprint } from "../sql/fingerprint.ts";
import { compareRows, judgeCold, phaseOf } from "./result.ts";
import { fillStatement, placeholdersOf } from "./statement.ts";

test.each([
  ["42", "42"],
  ["-1.5", "-1.5"],
  ["007", "'007'"],
  ["'42'", "'42'"],
  ["NULL", "NULL"],
  ["0xBEEF", "0xBEEF"],
  ["O'Brien", "'O''Brien'"],
  ["'O''Brien'", "'O''Brien'"],
  ["''", "''"],
  ["1 OR 1=1", "'1 OR 1=1'"],
  ["a\\", "_utf8mb4 X'615c'"],
])("the value %s becomes %s", (typed, literal) => {
  expect(fillStatement("SELECT `a?` FROM t WHERE b = ?", [typed])).toBe(`SELECT \`a?\` FROM t WHERE b = ${literal}`);
});

test("a list takes several values", () => {
  expect(placeholdersOf("SELECT ? IN (...)").map(({ isList }) => isList)).toEqual([false, true]);
  expect(fillStatement("SELECT ? IN (...)", ["a, b", "1, 'x, y' ,z"])).toBe("SELECT 'a, b' IN (1, 'x, y', 'z')");
});

test("missing and empty values are refused", () => {
  expect(() => fillStatement("SELECT ?, ?", ["1"])).toThrow("takes 2 values, not 1");
  expect(() => fillStatement("SELECT ?", [" "])).toThrow("Value 1 is empty");
  expect(() => fillStatement("SELECT ? IN (...)", ["1", "1,,2"])).toThrow("Value 2 is empty");
});

test("whatever is typed, the statement stays the same query", () => {
  const text = "SELECT a FROM t WHERE b=? AND c IN (...) AND d LIKE ?";
  const piece = fc.constantFrom(
    "'",
    "''",
    "\\",
    '"',
    "`",
    "--",
    "/*",
    "*/",
    "#",
    ";",
    ")",
    "?",
    "\n",
    "\0",
    " ",
    "é",
    "1",
    "x",
  );
  const value = fc
    .array(piece, { minLength: 1 })
    .map((pieces) => pieces.join(""))
    .filter((typed) => typed.trim() !== "");
  fc.assert(
    fc.property(value, value, value, (...values) => {
      const filled = fillStatement(text, values);
      expect(fingerprint(filled)).toBe(fingerprint(text));
      expect(analyseStatement(filled, { truncated: false, schema: null }).reasons).toEqual([]);
    }),
    { seed: 7, numRuns: 500 },
  );
});

test("a first run is cold only when its reads stand out", () => {
  const judge = (pages: number, others: number) => judgeCold({ pages, overMs: 100 }, { pages: others, overMs: 200 });
  expect([judge(0, 0), judge(0, 50), judge(2, 0), judge(30, 50), judge(900, 50)]).toEqual([
    false,
    false,
    true,
    null,
    true,
  ]);
});

test("a phase gives ranks of its own timings, and costs for each run", () => {
  const elapsed = Array.from({ length: 20 }, (_, at) => 20 - at);
  const phase = phaseOf(elapsed, { cpuMs: 40, rowsExamined: null, pagesRead: 0 });
  expect(phase).toEqual({ runs: 20, p50Ms: 10, p95Ms: 19, cpuMs: 2, rowsExamined: null, pagesRead: 0 });
});

test("rows in another order are told from other rows", () => {
  const rows = [["1"], [null]];
  expect([rows, rows.toReversed(), [["1"], ["null"]]].map((cached) => compareRows(rows, cached))).toEqual([
    "same",
    "reordered",
    "different",
  ]);
});

import { expect, test } from "vitest";
import { type Column, formatTable } from "./table.ts";

const COLUMNS: Column<[string | null, string]>[] = [
  { title: "NAME", cell: ([name]) => name, align: "right" },
  { title: "QUERY", cell: ([, text]) => text },
];

test("text that would steer a terminal is shown as escapes, on one line", () => {
  const table = formatTable(COLUMNS, [["a\nb", "\u001b[2J\u009b\u202e\u0007"]], 0);
  expect(table.split("\n")).toEqual(["NAME  QUERY", "a\\nb  \\u001b[2J\\u009b\\u202e\\u0007"]);
});

test("wide characters keep the columns aligned, and unknown is a dash", () => {
  const table = formatTable(
    COLUMNS,
    [
      ["注文表", "x"],
      ["😀", "y"],
      [null, "z"],
    ],
    0,
  );
  expect(table.split("\n")).toEqual(["  NAME  QUERY", "注文表  x", "    😀  y", "     -  z"]);
});

test("the last column is cut to fit a terminal, and kept whole in a pipe", () => {
  const rows: [string, string][] = [["a", "x".repeat(100)]];
  expect(formatTable(COLUMNS, rows, 40).split("\n")[1]).toBe(`   a  ${"x".repeat(33)}…`);
  expect(formatTable(COLUMNS, rows, 0)).toContain("x".repeat(100));
});

import { expect, test } from "vitest";
import { foldColumns } from "./fold.ts";

test("a long column list folds away, whatever is nested in it", () => {
  expect(foldColumns("SELECT IFNULL(a, ?), EXTRACT(DAY FROM b), `from` FROM t, u WHERE c = ?")).toEqual([
    "SELECT ",
    "IFNULL(a, ?), EXTRACT(DAY FROM b), `from`",
    " FROM t, u WHERE c = ?",
  ]);
});

test.each([
  "SELECT id, name FROM products",
  "SELECT first_long_column, second_long_column, cut_sho",
  "INSERT INTO t SELECT first_long_column, second_long_column FROM u",
])("%s stays whole", (text) => {
  expect(foldColumns(text)).toEqual([text, "", ""]);
});

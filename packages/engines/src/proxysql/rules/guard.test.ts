import { expect, test } from "vitest";
import spellings from "./fixtures/spellings.json" with { type: "json" };
import { buildGuard } from "./guard.ts";

// The RE2 form is also a JavaScript pattern. The integration tests run both forms on the proxy itself.
const guard = (digestText: string) => new RegExp(buildGuard(digestText, { "mysql-query_processor_regex": "2" }), "i");

test("a guard accepts the statements that ProxySQL 2.7.1 gave its digest text", () => {
  expect(spellings.filter(({ sql, digestText }) => !guard(digestText).test(sql))).toEqual([]);
});

test.each([
  "SELECT qty FROM items WHERE id = 1 FOR UPDATE",
  "SELECT qty FROM items WHERE id = 1 /* a */ FOR UPDATE /* b */",
  "SELECT qty FROM items WHERE id = 1 /*!50000 FOR UPDATE */",
  "SELECT qty FROM items WHERE id = 1 -- a\nFOR UPDATE",
  "SELECT qty FROM items WHERE id = 'a' OR name = 'b'",
  "SELECT qty FROM items WHERE id = RAND()",
  "SELECT qty FROM items WHERE id = @id",
  "SELECT qty FROM items WHERE id = 1; DELETE FROM items",
  "SELECT qty FROM items2 WHERE id = 1",
  "SELECT qtyFROM items WHERE id = 1",
  "INSERT INTO t SELECT qty FROM items WHERE id = 1",
])("a guard turns down %j", (sql) => {
  expect(guard("SELECT qty FROM items WHERE id = ?").test(sql)).toBe(false);
});

import { expect, test } from "vitest";
import { NO_CONDUCT, observeStatement } from "./conduct.ts";

const observe = (...texts: string[]) =>
  texts.reduce((known, text) => observeStatement(known, text, "shop"), NO_CONDUCT);

test.each([
  ["BEGIN", { usesTransactions: true }],
  ["start transaction read only", { usesTransactions: true }],
  ["COMMIT", { usesTransactions: true }],
  ["SET autocommit=?", { usesTransactions: true }],
  ["SET @@session.autocommit = OFF", { usesTransactions: true }],
  ["SELECT 1; BEGIN", { usesTransactions: true }],
  ["INSERT IGNORE INTO `Orders` (a) SELECT a FROM carts", { writtenTables: ["shop.orders"] }],
  ["insert t set a = ? on duplicate key update b = ?, c = ?", { writtenTables: ["shop.t"] }],
  ["REPLACE other.t VALUES (?)", { writtenTables: ["other.t"] }],
  ["UPDATE LOW_PRIORITY a JOIN b ON a.x = b.x SET a.y = ?, b.z = ?", { writtenTables: ["shop.a", "shop.b"] }],
  ["DELETE o FROM orders o WHERE id IN (SELECT id FROM old)", { writtenTables: ["shop.orders"] }],
  ["WITH x AS (SELECT ? FROM u) UPDATE t SET a = ?", { writtenTables: ["shop.t"] }],
  ["LOAD DATA INFILE ? INTO TABLE t", { writtenTables: ["shop.t"] }],
  ["CALL checkout(?)", { writesAnywhere: true }],
  ["CREATE TEMPORARY TABLE IF NOT EXISTS picks SELECT * FROM t", { temporaryTables: ["shop.picks"] }],
  ["SET SESSION sql_mode = ?, time_zone = ?", { setsTimeZone: true }],
  ["SET NAMES latin1 COLLATE latin1_bin", { characterSets: ["latin1"] }],
])("learns from %s", (text, learned) => expect(observe(text)).toEqual({ ...NO_CONDUCT, ...learned }));

test.each([
  "SELECT a FROM t FOR UPDATE",
  "WITH x AS (SELECT ?) SELECT * FROM x",
  "SET autocommit = 1",
  "SET NAMES ?",
  "",
])("learns nothing from %j", (text) => expect(observe(text)).toBe(NO_CONDUCT));

test("returns the same object for what it already knows", () => {
  const known = observe("BEGIN", "UPDATE t SET a = ?");
  expect(observeStatement(known, "DELETE FROM t", "shop")).toBe(known);
});

test("an account that writes more tables than are listed counts as writing any", () => {
  const known = observe(...Array.from({ length: 1200 }, (_, index) => `DELETE FROM t${index}`));
  expect([known.writtenTables.length, known.writesAnywhere]).toEqual([1000, true]);
});

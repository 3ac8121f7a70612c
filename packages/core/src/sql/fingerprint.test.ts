import fc from "fast-check";
import { expect, test } from "vitest";
import { displayText, fingerprint } from "./fingerprint.ts";

test("stays the same until its version changes", () => {
  expect(fingerprint("SELECT c FROM sbtest1 WHERE id=1")).toBe("v1:9148e37d7187ba0c9dc1eecf4ff85078");
});

test.each([
  [
    "SELECT a FROM t WHERE id IN (7)",
    "select A from `t` where ID in (?,?,?,...);",
    "SELECT `a` FROM `t` WHERE ID IN (...) ",
  ],
  ["SELECT qty + 1, a - b FROM t", "SELECT qty ?,a  b FROM t", "SELECT `qty` - ? , `a` + `b` FROM `t`"],
  ["SELECT a FROM t WHERE b = -.5", "SELECT a FROM t WHERE b = .?", "SELECT a FROM t WHERE b = NULL"],
  ["SELECT _utf8mb4'x', x'1F'", "SELECT _utf8mb4?,x?", "SELECT (_charset) ? , ?"],
  [
    "SELECT DISTINCT day FROM user u",
    "SELECT DISTINCTROW SQL_TSI_DAY FROM SYSTEM_USER `u`",
    "SELECT DISTINCT day FROM user AS u",
  ],
  ["INSERT INTO t VALUES (1,2),(3,4)", "INSERT INTO t VALUES (?,?),...", "INSERT INTO `t` VALUES (...) /* , ... */"],
])("is one for every spelling of %s", (...spellings) => {
  expect(new Set(spellings.map(fingerprint)).size).toBe(1);
});

test.each([
  ["SELECT a FROM users", "SELECT a FROM Users"],
  ["SELECT a FROM t1", "SELECT a FROM t2"],
  ["SELECT a FROM t, db.u", "SELECT a FROM t, DB.u"],
  ["SELECT a FROM t WHERE b IS NULL", "SELECT a FROM t WHERE b IS TRUE"],
  ["SELECT a FROM t WHERE b = NULL", "SELECT a FROM t WHERE b = `null`"],
  ["SELECT a FROM t LIMIT 1", "SELECT a FROM t LIMIT 1, 1"],
  ["SELECT a FROM t", "SELECT a FROM t /*!50000 FOR UPDATE */"],
  ["SELECT a AS 'x' FROM t", "SELECT a + 1 FROM t"],
  ["SELECT `a b` FROM t", "SELECT a b FROM t"],
  ["SELECT fields FROM t", "SELECT columns FROM t"],
])("tells %s from %s", (one, other) => expect(fingerprint(one)).not.toBe(fingerprint(other)));

test.each([
  ["SELECT a,b FROM t WHERE id IN (?,?,?,...) AND k=?", "SELECT a, b FROM t WHERE id IN (...) AND k=?"],
  ["select a\n  from t /* trace */ where b = 'x' and c is null;", "select a from t where b = ? and c is null"],
  [
    "SELECT DISTINCTROW `e` . * , COUNT ( * ) FROM `e` WHERE `at` > NOW ( ) - INTERVAL ? SQL_TSI_DAY",
    "SELECT DISTINCT `e`.*, COUNT(*) FROM `e` WHERE `at` > NOW() - INTERVAL ? DAY",
  ],
])("shows %j readably", (text, shown) => expect(displayText(text)).toBe(shown));

test("no value changes the fingerprint or reaches the display", () => {
  const quoted = fc.string().map((text) => `'${text.replaceAll("\\", "\\\\").replaceAll("'", "''")}'`);
  const value = fc.oneof(quoted, fc.double({ min: 0, noNaN: true, noDefaultInfinity: true }).map(String));
  const shown = "SELECT a FROM t WHERE b = ? AND c IN (...)";
  fc.assert(
    fc.property(value, fc.array(value, { minLength: 1 }), (one, many) => {
      const sql = `SELECT a FROM t WHERE b = ${one} AND c IN (${many.join(", ")})`;
      expect(displayText(sql)).toBe(shown);
      expect(fingerprint(sql)).toBe(fingerprint(shown));
    }),
    { seed: 1, numRuns: 500 },
  );
});

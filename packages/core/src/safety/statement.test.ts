import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { displayText, fingerprint } from "../sql/fingerprint.ts";
import { NO_CONDUCT, observeStatement } from "./conduct.ts";
import { analyseStatement, MAX_STATEMENT_LENGTH } from "./statement.ts";

const codes = (text: string) => analyseStatement(text).reasons.map(({ code }) => code);

const CASES = {
  safe: [
    "SELECT c FROM sbtest1 WHERE id=?;",
    "(SELECT a FROM t) UNION ALL (SELECT b FROM u) ORDER BY 1",
    "WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 5) SELECT * FROM n",
    "SELECT 'FOR UPDATE; NOW()', `sleep`, t.into, user, now FROM t /* FOR UPDATE */ WHERE email = 'a@example.com'",
    "SELECT REPLACE(a, 'x', 'y'), INSERT(a, 1, 2, 'z'), UNIX_TIMESTAMP(at), CAST(a AS DATETIME(6)) FROM t",
    "SELECT a FROM t USE INDEX FOR JOIN (i) WHERE SUBSTRING(b FROM 1 FOR 2) NOT IN ('x')",
    "SELECT qty ?,price  cost margin,a  b  c,total  (tax * ?) FROM t WHERE id IN (?,?,?,...) AND b=_binary? LIMIT ?,?",
  ],
  "not-a-select": [
    "UPDATE t SET a = 1",
    "INSERT INTO t SELECT * FROM u",
    "WITH x AS (SELECT 1) DELETE FROM t",
    "SELECT 1; DROP TABLE t",
    "SELECT 1 /*!; SELECT 2 */",
    "CALL report()",
    "SHOW TABLES",
  ],
  "side-effect": [
    "SELECT a FROM t INTO OUTFILE 'x'",
    "SELECT GET_LOCK('a', 1)",
    "SELECT a FROM t WHERE b IN (SELECT `sleep` /**/ (1))",
    "SELECT NEXT VALUE FOR s",
    "SELECT NEXTVAL(s)",
  ],
  "locking-read": [
    "SELECT a FROM t for\nupdate nowait",
    "SELECT a FROM t FOR SHARE OF t SKIP LOCKED",
    "SELECT a FROM t LOCK IN SHARE MODE",
    "SELECT a FROM (SELECT a FROM t FOR UPDATE) x",
    "SELECT a FROM t /*!50000 FOR UPDATE */",
    "SELECT a FROM t /*M! FOR UPDATE */",
    "SELECT a--1 FROM t FOR UPDATE",
    "SELECT a FROM t WHERE b = 'x\\\\' FOR UPDATE",
  ],
  "session-state": [
    "SELECT @a",
    "SELECT @`a b`",
    "SELECT @@session.time_zone",
    "SELECT LAST_INSERT_ID()",
    "SELECT SQL_CALC_FOUND_ROWS a FROM t",
    "SELECT a FROM t WHERE owner = CURRENT_USER",
    "SELECT DATABASE()",
  ],
  "unique-value": ["SELECT UUID()", "SELECT HEX(RANDOM_BYTES(8))"],
  unparsed: [
    "",
    "-- nothing",
    "SELECT",
    "SELECT FROM t",
    "SELECT * FORM t",
    "SELECT a FROM t WHRE b = 1",
    "SELECT a, FROM t",
    "SELECT a FROM t WHERE",
    "SELECT (a FROM t",
    "SELECT a) FROM t",
    "SELECT 'open",
    "SELECT `a?s` FROM t WHERE a=?",
    "SELECT 1 /*!99999 ' */ FOR UPDATE -- ' */",
  ],
  "time-dependent": ["SELECT NOW()", "SELECT a FROM t WHERE d = CURRENT_DATE", "SELECT UNIX_TIMESTAMP()"],
  random: ["SELECT a FROM t ORDER BY RAND()"],
  "system-schema": ["SELECT * FROM INFORMATION_SCHEMA.tables", "SELECT 1 FROM t, `mysql`.`user`"],
  "unknown-function": ["SELECT price_of(id) FROM t", "SELECT shop.abs(1)", "SELECT COUNT(a)  price_of(b) FROM t"],
};

describe.each(Object.entries(CASES))("%s", (code, statements) => {
  test.each(statements)("%j", (text) => expect(codes(text)).toEqual(code === "safe" ? [] : [code]));
});

test("an assignment is a side effect as well as session state", () => {
  expect(codes("SELECT @n := 1")).toEqual(["session-state", "side-effect"]);
});

test("text that was cut short is refused as truncated", () => {
  expect(analyseStatement("SELECT a, `b", { truncated: true }).reasons).toMatchObject([
    { code: "truncated", verdict: "unsafe" },
  ]);
});

test("the default schema decides what an unqualified table is", () => {
  const inSystemSchema = (text: string) => analyseStatement(text, { schema: "information_schema" }).reasons;
  expect(inSystemSchema("SELECT * FROM tables")).toMatchObject([{ code: "system-schema", verdict: "caution" }]);
  expect(inSystemSchema("SELECT * FROM shop.orders")).toEqual([]);
});

test("finds tables in joins, lists and subqueries, and nowhere else", () => {
  const text = `SELECT EXTRACT(DAY FROM at), (SELECT 1 FROM a) FROM (b, Other.C c) JOIN d USE INDEX (i, j) ON f(x, y),
    (SELECT z FROM e) q, JSON_TABLE(j, '$' COLUMNS (n INT PATH '$')) jt ORDER BY p, q`;
  expect(analyseStatement(text, { schema: "shop" })).toMatchObject({
    tables: ["shop.a", "shop.b", "other.c", "shop.d", "shop.e"],
    selfJoin: false,
  });
  expect(analyseStatement("SELECT 1 FROM staff a JOIN shop.staff b", { schema: "shop" }).selfJoin).toBe(true);
});

test("refuses a statement above the size limit", () => {
  expect(analyseStatement(`SELECT ${"1".repeat(MAX_STATEMENT_LENGTH)}`).reasons[0]?.message).toContain("longer than");
});

test.each(["(", "f(", "a+", "?,", "(?),", "in (?,", "/*!", "`", "1.", "1e", "@a ", "; ", "from t,", "`0"])(
  "copes with %j repeated 20,000 times",
  (piece) => {
    const text = `SELECT ${piece.repeat(20_000)}`;
    expect(JSON.stringify(analyseStatement(text).reasons).length).toBeLessThan(2000);
    expect(displayText(text).length).toBeLessThan(2 * text.length);
    expect(fingerprint(text)).toMatch(/^v\d+:/);
  },
);

test("no jumble of SQL throws, or hides a lock at its end", () => {
  const words = "SELECT FROM WITH AS JOIN IN FOR SET a t . , ( ) ; ? 1 'x' `q` * - = @ NULL /*! */ ...".split(" ");
  fc.assert(
    fc.property(fc.array(fc.constantFrom(...words), { maxLength: 15 }), (jumble) => {
      const text = `${jumble.join(" ")} FOR UPDATE`;
      expect(analyseStatement(text).reasons.some(({ verdict }) => verdict === "unsafe")).toBe(true);
      expect(observeStatement(NO_CONDUCT, text, null).statements).toBe(0);
      expect(fingerprint(text)).toMatch(/^v\d+:/);
    }),
    { seed: 1, numRuns: 2000 },
  );
});

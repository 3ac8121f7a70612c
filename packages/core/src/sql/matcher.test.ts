import { expect, test } from "vitest";
import { QueryMatcher } from "./matcher.ts";

function matcherOf(...texts: string[]) {
  const matcher = new QueryMatcher();
  for (const [id, text] of texts.entries()) matcher.add(id, "shop", text, false);
  return matcher;
}

test("matches within one schema only", () => {
  const matcher = matcherOf("SELECT a FROM t");
  expect(["shop", "Shop", null].map((schema) => matcher.match(schema, "SELECT `a` FROM `t`", false))).toEqual([
    0,
    null,
    null,
  ]);
});

test("keeps tables apart that differ in case", () => {
  const matcher = matcherOf("SELECT a FROM users", "SELECT a FROM Users");
  const tables = ["`users`", "`Users`", "`USERS`"];
  expect(tables.map((table) => matcher.match("shop", `SELECT a FROM ${table}`, false))).toEqual([0, 1, null]);
});

test("a table that is a keyword matches in any case, unless two could be meant", () => {
  expect(matcherOf("SELECT a FROM Plugin_dir").match("shop", "SELECT `a` FROM PLUGIN_DIR", false)).toBe(0);
  const twins = matcherOf("SELECT a FROM status", "SELECT a FROM Status");
  expect(twins.match("shop", "SELECT `a` FROM STATUS", false)).toBe("ambiguous");
});

test("words that the server confuses are credited to neither query", () => {
  const matcher = matcherOf("SELECT fields FROM t", "SELECT columns FROM t");
  expect(matcher.match("shop", "SELECT FIELDS FROM `t`", false)).toBe("ambiguous");
  expect(matcher.match("shop", "SELECT `columns` FROM `t`", false)).toBe(1);
});

test("a truncated digest matches until a second query begins the same way", () => {
  const matcher = matcherOf("SELECT a,b,c FROM t WHERE id = ?", "SELECT a,bb FROM t");
  const cut = "SELECT `a` , `b` ,";
  expect(matcher.match("shop", cut, false)).toBeNull();
  expect(matcher.match("shop", cut, true)).toBe(0);
  matcher.add(2, "shop", "SELECT a,b,c FROM t WHERE email = ?", false);
  expect(matcher.match("shop", cut, true)).toBe("ambiguous");
});

test("a query that the proxy cut short matches a longer digest", () => {
  const matcher = new QueryMatcher();
  const start = `SELECT ${"a,".repeat(600)}`;
  matcher.add(7, "shop", `${start}b,\`long_na`, true);
  expect(matcher.match("shop", `${start} b, long_name FROM t`, false)).toBe(7);
  expect(matcher.match("shop", `${start} c, long_name FROM t`, false)).toBeNull();
});

test("a text that was garbled early claims nothing", () => {
  const matcher = new QueryMatcher();
  matcher.add(7, "shop", "SELECT id,`it?", true);
  expect(matcher.match("shop", "SELECT `id` , `name` FROM `t`", false)).toBeNull();
});

test("a name whose number ProxySQL hid still matches", () => {
  expect(matcherOf("SELECT a FROM `report ?`").match("shop", "SELECT `a` FROM `report 2024`", false)).toBe(0);
});

test("an empty digest matches nothing", () => expect(matcherOf("SELECT a").match("shop", "", true)).toBeNull());

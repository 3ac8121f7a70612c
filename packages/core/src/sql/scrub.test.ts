import { expect, test } from "vitest";
import { displayText } from "./fingerprint.ts";
import { scrubText } from "./scrub.ts";

test.each([
  "SELECT a  b,`q ?`,`? total` FROM wp_2_posts WHERE id IN (?,?,?,...) AND on_sale = TRUE AND x=_utf8mb4?",
  "SELECT CAST(a AS DECIMAL(65,30)) FROM t WHERE b = $1",
])("leaves clean text alone: %s", (text) => expect(scrubText(text)).toBe(text));

test.each([
  ["a quote inside backticks, on ProxySQL", "select `it?secret?two secret words"],
  ["the same, up to a later backtick", "select `it?secret?s` from t"],
  ["the same, after a space", "select `it ? secret"],
  ["an executable comment, on ProxySQL", "select a from t where b = 'secret' and c = 4711"],
  ["a full-text search, on Readyset", "SELECT * FROM t WHERE MATCH (a) AGAINST ('secret' IN BOOLEAN MODE)"],
  ["a kept comment", "SELECT a /* user=secret */ FROM t -- secret"],
  ["a string that was cut off", "SELECT a FROM t WHERE b = 'secret"],
  ["a number that looks like a size", "SELECT CHAR(4711)"],
])("removes what leaks through %s", (_, text) => {
  expect(scrubText(text) + displayText(text)).not.toMatch(/secret|4711/);
  expect(scrubText(scrubText(text))).toBe(scrubText(text));
});

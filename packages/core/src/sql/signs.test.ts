import { expect, test } from "vitest";
import { fingerprint } from "./fingerprint.ts";
import { restoreSigns } from "./signs.ts";

test.each([
  ["select a b from t", "SELECT `a` - `b` FROM `t`", "select a - b from t"],
  ["select qty ? as n from t", "SELECT `qty` + ? AS `n` FROM `t`", "select qty + ? as n from t"],
  ["select a from t order by a, b", "SELECT `a` FROM `t` ORDER BY `a` ASC , - `b`", "select a from t order by a, - b"],
  ["select a+b, c d from t", "SELECT `a` + `b` , `c` - `d` FROM `t`", "select a+b, c - d from t"],
  ["select f(?, ?, a b) from t", "SELECT `f` ( ?, ... , `a` - `b` ) FROM `t`", "select f(?, ?, a - b) from t"],
  [
    "select a from t where b in (...) and c > current_date interval ? day",
    "SELECT `a` FROM `t` WHERE `b` IN (...) AND `c` > CURRENT_DATE - INTERVAL ? DAY",
    "select a from t where b in (...) and c > current_date - interval ? day",
  ],
])("%s gets its signs back", (text, backendText, restored) => {
  expect(fingerprint(backendText)).toBe(fingerprint(text));
  expect(restoreSigns(text, backendText)).toBe(restored);
});

test.each([
  ["a value's own sign", "select a from t where b = ?", "SELECT `a` FROM `t` WHERE `b` = - ?"],
  ["a statement with another sign", "select a+b, c d from t", "SELECT `a` - `b` , `c` - `d` FROM `t`"],
  ["a statement with fewer signs", "select a - b from t", "SELECT `a` `b` FROM `t`"],
])("%s changes nothing", (_, text, backendText) => {
  expect(restoreSigns(text, backendText)).toBe(text);
});

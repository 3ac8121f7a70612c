import { analyseStatement } from "@cachedeck/core/safety/statement";
import { displayText, fingerprint } from "@cachedeck/core/sql/fingerprint";
import { QueryMatcher } from "@cachedeck/core/sql/matcher";
import { expect, test } from "vitest";
import { readDigestText } from "./digest-text.ts";
import recorded from "./fixtures/statements.json" with { type: "json" };

const isCut = (text: string) => Buffer.byteLength(text) >= 2048;
// ProxySQL takes a # inside backticks for a comment and loses the rest.
const statements = recorded.statements.filter(({ sql }) => !sql.includes("`col#2`"));
const whole = statements.filter(({ proxysql }) => !isCut(proxysql));

test("no two of the recorded statements share a fingerprint", () => {
  expect(new Set(statements.map(({ proxysql }) => fingerprint(proxysql))).size).toBe(statements.length);
});

test.each(["mysql", "mariadb"] as const)("every %s digest finds its own query, and no other without it", (backend) => {
  const matcherWithout = (left: number) => {
    const matcher = new QueryMatcher();
    for (const [id, { proxysql }] of statements.entries()) {
      if (id % 2 !== left) matcher.add(id, "shop", proxysql, isCut(proxysql));
    }
    return matcher;
  };
  const [all, halves] = [matcherWithout(-1), [matcherWithout(0), matcherWithout(1)]];
  for (const [id, statement] of statements.entries()) {
    const printed = statement[backend];
    if (printed === null) continue;
    const { text, truncated } = readDigestText(printed, 1024);
    expect(all.match("shop", text, truncated), printed).toBe(id);
    expect(halves[id % 2]?.match("shop", text, truncated), printed).toBeNull();
  }
});

test("raw SQL, ProxySQL's text and the display text share a fingerprint", () => {
  for (const { sql, proxysql } of whole) {
    expect(new Set([sql, proxysql, displayText(proxysql)].map(fingerprint)).size, sql).toBe(1);
  }
});

test("at least 95% of Readyset's texts share it too", () => {
  const listed = statements.filter(({ readyset }) => readyset !== null);
  const same = listed.filter(({ readyset, proxysql }) => fingerprint(readyset ?? "") === fingerprint(proxysql));
  expect(same.length / listed.length).toBeGreaterThan(0.95);
});

test("ProxySQL's text gets the verdict of the raw SQL, and is never unparsed", () => {
  const codes = (text: string) => analyseStatement(text).reasons.map(({ code }) => code);
  for (const { sql, proxysql } of whole) {
    expect(codes(proxysql), proxysql).toEqual(codes(sql));
    expect(codes(proxysql), proxysql).not.toContain("unparsed");
    expect(codes(proxysql), proxysql).not.toContain("unknown-function");
  }
});

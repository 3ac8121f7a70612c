import { expect, test } from "vitest";
import type { CacheTraits } from "../caches/rule.ts";
import { NO_CONDUCT, OBSERVED_STATEMENTS, observeStatement } from "./conduct.ts";
import { judgeVariant, type VariantEvidence } from "./judge.ts";
import { analyseStatement } from "./statement.ts";

const PROXYSQL = {
  cachesInTransactions: true,
  ignoresSessionSettings: true,
  sharesAcrossAccounts: false,
} as CacheTraits;
const READYSET = {
  cachesInTransactions: false,
  ignoresSessionSettings: false,
  sharesAcrossAccounts: true,
} as CacheTraits;
const WRITES = ["BEGIN", "UPDATE stock SET qty = ?"];
const SELF_JOIN = analyseStatement("SELECT 1 FROM staff a JOIN staff b");

const CASES: [name: string, history: string[], evidence: Partial<VariantEvidence>, reasons: string[]][] = [
  ["a reader is safe", [], {}, []],
  ["a writer without transactions is safe", ["UPDATE stock SET qty = ?"], {}, []],
  ["transactions on other tables are safe", ["BEGIN", "DELETE FROM carts"], { seenInTransaction: true }, []],
  ["transactions that write the table", WRITES, {}, ["caution maybe-in-transaction"]],
  ["transactions that call procedures", ["BEGIN", "CALL pay(?)"], {}, ["caution maybe-in-transaction"]],
  ["a write whose table is hidden", ["BEGIN", "UPDATE ? SET ? = ?"], {}, ["caution maybe-in-transaction"]],
  [
    "a read whose table is hidden",
    WRITES,
    { statement: analyseStatement("SELECT ?.? FROM ? ?") },
    ["caution maybe-in-transaction"],
  ],
  ["seen inside one", WRITES, { seenInTransaction: true }, ["unsafe in-transaction"]],
  ["an engine that bypasses transactions", WRITES, { seenInTransaction: true, traits: READYSET }, []],
  ["an unknown account", [], { conduct: null }, ["caution not-observed"]],
  ["an account seen 99 times", [], { conduct: { ...NO_CONDUCT, statements: 99 } }, ["caution not-observed"]],
  ["a time zone", ["SET time_zone = ?"], {}, ["caution session-settings"]],
  ["one character set is safe", ["SET NAMES utf8mb4"], {}, []],
  ["two character sets", ["SET NAMES utf8mb4", "SET CHARACTER SET latin1"], {}, ["caution session-settings"]],
  ["a temporary table", ["CREATE TEMPORARY TABLE stock (a INT)"], { traits: READYSET }, ["unsafe session-state"]],
  ["several accounts with their own entries are safe", [], { accountCount: 2 }, []],
  ["several accounts that share entries", [], { accountCount: 2, traits: READYSET }, ["caution shared-across-users"]],
  ["a self-join with a TTL is safe", [], { statement: SELF_JOIN, traits: READYSET }, []],
  ["a deep self-join", [], { statement: SELF_JOIN, traits: READYSET, kind: "deep" }, ["unsafe self-join"]],
  ["the statement's own reasons", [], { statement: analyseStatement("SELECT UUID()") }, ["unsafe unique-value"]],
];

test.each(CASES)("%s", (_, history, evidence, expected) => {
  const observed = { ...NO_CONDUCT, statements: OBSERVED_STATEMENTS };
  const reasons = judgeVariant({
    statement: analyseStatement("SELECT qty FROM stock WHERE id = ?", { schema: "shop" }),
    traits: PROXYSQL,
    kind: "ttl",
    conduct: history.reduce((known, text) => observeStatement(known, text, "shop"), observed),
    seenInTransaction: false,
    accountCount: 1,
    ...evidence,
  });
  expect(reasons.map(({ verdict, code }) => `${verdict} ${code}`)).toEqual(expected);
});

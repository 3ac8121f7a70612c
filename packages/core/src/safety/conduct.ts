import { wordSet } from "../sql/keywords.ts";
import { isCode, isName, nameOf, type Token } from "../sql/lexer.ts";
import { trustedTokens } from "../sql/scrub.ts";
import { findTables, isHiddenTable, qualifiedName } from "../sql/tables.ts";
import { isWriteVerb, MAX_STATEMENT_LENGTH } from "./statement.ts";

/** What an account has ever been seen to do. Plain JSON. Tables are named as in `StatementFacts`. */
export interface AccountConduct {
  /** How many of its statements were counted. The caller keeps this up. */
  statements: number;
  usesTransactions: boolean;
  writtenTables: string[];
  /** It writes in ways that do not name the table, such as CALL, or to more tables than are listed. */
  writesAnywhere: boolean;
  temporaryTables: string[];
  setsTimeZone: boolean;
  /** The character sets that it names in SET statements. */
  characterSets: string[];
}

/** Below this many statements, seeing no transaction says little. */
export const OBSERVED_STATEMENTS = 100;

export const NO_CONDUCT: AccountConduct = {
  statements: 0,
  usesTransactions: false,
  writtenTables: [],
  writesAnywhere: false,
  temporaryTables: [],
  setsTimeZone: false,
  characterSets: [],
};

const MAX_LISTED = 1000;
const TRANSACTION_VERBS = wordSet("begin commit rollback savepoint xa");
const SWITCHED_ON = wordSet("1 on true");
const CHARSET_SETTINGS = wordSet("names charset character_set_results character_set_client");
/** Most digests are plain reads, which need no closer look. */
const PLAIN_READ = /^select\b[^;]*$/i;

/** Adds what one of the account's statements shows. Returns the same object when that is nothing new. */
export function observeStatement(conduct: AccountConduct, text: string, schema: string | null): AccountConduct {
  if (PLAIN_READ.test(text)) return conduct;
  const statements: Token[][] = [[]];
  for (const token of trustedTokens(text.slice(0, MAX_STATEMENT_LENGTH)).filter(isCode)) {
    if (token.syntax === ";") statements.push([]);
    else statements.at(-1)?.push(token);
  }
  return statements.reduce((known, code) => observeCode(known, code, schema), conduct);
}

function observeCode(conduct: AccountConduct, code: Token[], schema: string | null): AccountConduct {
  const words = code.map((token) => nameOf(token).toLowerCase().replace(/^@@/, ""));
  const [verb = "", second] = words;
  if (TRANSACTION_VERBS.has(verb) || (verb === "start" && second === "transaction")) {
    return withFlag(conduct, "usesTransactions");
  }
  if (verb === "call" || verb === "execute") return withFlag(conduct, "writesAnywhere");

  const targets = findTables(code)
    .filter((reference) => !reference.selected)
    .map((reference) => qualifiedName(reference, schema));
  if (verb === "create") return second === "temporary" ? withNames(conduct, "temporaryTables", targets) : conduct;
  const writes = verb === "load" || (isDataStatement(verb) && code.some((_, index) => isWriteVerb(code, index)));
  if (!writes) return verb === "set" ? observeSettings(conduct, code, words) : conduct;

  const known = withNames(conduct, "writtenTables", targets);
  const unlisted = targets.length === 0 || targets.some(isHiddenTable) || known.writtenTables.length >= MAX_LISTED;
  return unlisted ? withFlag(known, "writesAnywhere") : known;
}

function isDataStatement(verb: string): boolean {
  return ["insert", "replace", "update", "delete", "with", "set"].includes(verb);
}

function observeSettings(conduct: AccountConduct, code: Token[], words: string[]): AccountConduct {
  let known = conduct;
  for (const [index, word] of words.entries()) {
    const valueAt = words[index + 1] === "=" || words[index + 1] === ":=" ? index + 2 : index + 1;
    const value = words[valueAt] ?? "";
    // A digest hides the value, so `autocommit = ?` has to count as switching it off.
    if (word === "autocommit" && !SWITCHED_ON.has(value)) known = withFlag(known, "usesTransactions");
    if (word === "time_zone") known = withFlag(known, "setsTimeZone");
    const namesCharset = CHARSET_SETTINGS.has(word) || (word === "set" && words[index - 1] === "character");
    if (namesCharset && isName(code[valueAt])) known = withNames(known, "characterSets", [value]);
  }
  return known;
}

function withFlag(
  conduct: AccountConduct,
  flag: "usesTransactions" | "writesAnywhere" | "setsTimeZone",
): AccountConduct {
  return conduct[flag] ? conduct : { ...conduct, [flag]: true };
}

function withNames(
  conduct: AccountConduct,
  list: "writtenTables" | "temporaryTables" | "characterSets",
  names: string[],
): AccountConduct {
  const known = conduct[list];
  if (known.length >= MAX_LISTED || names.every((name) => known.includes(name))) return conduct;
  return { ...conduct, [list]: [...new Set([...known, ...names])].slice(0, MAX_LISTED) };
}

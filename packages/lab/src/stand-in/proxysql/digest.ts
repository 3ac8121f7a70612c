import { spookyHash } from "./spooky.ts";

export interface DigestSettings {
  maxBytes: number;
  groupingLimit: number;
  lowercase: boolean;
  noDigits: boolean;
  replaceNull: boolean;
}

export interface Digest {
  id: string;
  text: string;
}

const MAX_REMEMBERED = 10_000;
const ROWS_KEPT = 10;

// Backticks mean nothing to ProxySQL's scanner, so an apostrophe inside them opens a string here too.
const STRING = /'(?:[^'\\]|\\.|'')*'|"(?:[^"\\]|\\.|"")*"/;
// It also keeps the words of a `#` comment on the last line, and drops a string that never ends.
const COMMENT = /\/\*!\d*(.*?)\*\/|\/\*.*?(?:\*\/|$)|--\s[^\n]*|#[^\n]*\n|#|['"].*/;
const NUMBER = /(?<![\w$\u0080-\uffff])(?:0x[\da-f]+|\d+(?:\.\d*)?(?:e[+-]?\d+)?)(?![\w$])/;
const LITERAL_OR_COMMENT = new RegExp(`(${STRING.source}|${NUMBER.source})|${COMMENT.source}`, "gis");

const hashes = new Map<string, string>();

export function formatDigest(hash: bigint): string {
  return `0x${hash.toString(16).toUpperCase().padStart(16, "0")}`;
}

export function digestOf(sql: string, settings: DigestSettings): Digest {
  const bytes = Buffer.from(normalise(sql, settings)).subarray(0, settings.maxBytes);
  const text = bytes.toString();
  if (hashes.size > MAX_REMEMBERED) hashes.clear();
  const id = hashes.get(text) ?? formatDigest(spookyHash(bytes));
  hashes.set(text, id);
  return { id, text };
}

function stripLiterals(sql: string): string {
  return sql.replace(LITERAL_OR_COMMENT, (_, literal?: string, kept?: string) => {
    if (literal !== undefined) return "?";
    return kept === undefined ? " " : ` ${stripLiterals(kept)} `;
  });
}

function normalise(sql: string, { groupingLimit, lowercase, noDigits, replaceNull }: DigestSettings): string {
  let text = stripLiterals(sql);
  if (replaceNull) text = text.replace(/\bNULL\b/gi, "?");
  if (noDigits) text = text.replace(/\d+/g, "?");
  if (lowercase) text = text.toLowerCase();
  const longList = new RegExp(`(?<=[(,])((?:\\?,){${groupingLimit}})(?:\\?,)+\\?\\)`, "g");
  const manyRows = new RegExp(`((?:\\((?:\\?,)+\\.\\.\\.\\),){${ROWS_KEPT}})(?:,?\\((?:\\?,)+\\.\\.\\.\\))+`, "g");
  return text
    .replace(/\s+/g, " ")
    .replace(/^ |[ ;]+$/g, "")
    .replace(/ ?, ?/g, ",")
    .replace(/(?<=[(,*/%+-]) (?=\?)|(?<=\?) (?=[)*/%+-])/g, "")
    .replace(/(?<=[^)?] |[(,=<>*/%+-])[+-]\?/g, "?")
    .replace(/(?<=[\w$] )[+-]/g, "")
    .replace(longList, "$1...)")
    .replace(manyRows, "$1...");
}

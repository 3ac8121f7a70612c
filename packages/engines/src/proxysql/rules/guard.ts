import type { Variables } from "../variables.ts";

/** The pieces that a guard is made of, in the syntax of one regular expression engine. */
interface Dialect {
  prefix: string;
  gap: string;
  literal: string;
  /** "Any number of", for a group. */
  many: string;
}

/** In order: a folded list of rows, a folded list of values, a word, any other character. */
const DIGEST_TOKEN = /(?<=\)),\.\.\.|(?<!\?,)\?(?:,\?)*,\.\.\.(?:,\?)*|[\w$\u0080-\uffff]+|[^\s+-]/g;
const MAY_BE_PADDED = /^[(),?]/;

/**
 * A `match_pattern` that accepts the spellings of one digest text and no other statement. ProxySQL skips a rule's
 * digest condition while digests are off, and the guard is then all that keeps the rule from caching every query.
 */
export function buildGuard(digestText: string, variables: Variables): string {
  const acceptsNull = variables["mysql-query_digests_replace_null"] === "true";
  const dialect = variables["mysql-query_processor_regex"] === "2" ? re2(acceptsNull) : pcre(acceptsNull);
  const { prefix, gap, many } = dialect;
  let pattern = `^${prefix}${gap}`;
  let previous = "";
  let end = 0;
  for (const { 0: token, index } of digestText.matchAll(DIGEST_TOKEN)) {
    if (previous !== "" && (index > end || MAY_BE_PADDED.test(previous) || MAY_BE_PADDED.test(token))) {
      pattern += /\w$/.test(previous) && /^\w/.test(token) ? String.raw`\b${gap}` : gap;
    }
    pattern += tokenPattern(token, dialect);
    previous = token;
    end = index + token.length;
  }
  return `${pattern}${gap}(?:;${gap})${many}$`;
}

function tokenPattern(token: string, { gap, literal, many }: Dialect): string {
  const list = `${literal}(?:${gap},${gap}${literal})${many}`;
  if (token === "?") return literal;
  if (token === ",...") return String.raw`(?:${gap},${gap}\(${gap}${list}${gap}\))${many}`;
  if (token.startsWith("?,")) return list;
  return token.replaceAll(/[\\^$.*()[\]{}|]/g, "\\$&");
}

/**
 * What the digest drops between tokens: white space, comments, the brackets of a versioned comment, and signs
 * (`a + b` and `a - b` are one digest).
 */
function gapPattern(many: string, closesComment: string): string {
  const block = String.raw`/\*(?:[^!*][^*]*)?\*+(?:[^/*][^*]*\*+)${many}/`;
  const line = String.raw`(?:--[ \t]|#)[^\n]*(?:\n|$)`;
  return String.raw`(?:\s|${block}|${line}|[-+]|/\*!\d*|${closesComment})${many}`;
}

function literalPattern(many: string, acceptsNull: boolean): string {
  const quoted = (mark: string): string =>
    String.raw`${mark}[^${mark}\\]*(?:(?:\\[\s\S]|${mark}${mark})[^${mark}\\]*)${many}${mark}`;
  const number = String.raw`0x[\da-f]+|\d[\d.]*(?:e[-+]?\d+)?`;
  return String.raw`${number}|${quoted("'")}|${quoted('"')}|\?${acceptsNull ? "|null" : ""}`;
}

/**
 * PCRE uses stack for each turn of an ordinary repeat, so a long list could crash the proxy. Possessive repeats do
 * not, and never backtrack. Subroutines keep the pattern under its 64 kB limit.
 */
function pcre(acceptsNull: boolean): Dialect {
  // Without backtracking, the star in `COUNT(*/* note */)` must not be taken for the end of a comment.
  const gap = gapPattern("*+", String.raw`\*/(?!\*)`);
  const prefix = `(?(DEFINE)(${gap})(${literalPattern("*+", acceptsNull)}))`;
  return { prefix, gap: "(?1)", literal: "(?2)", many: "*+" };
}

/** RE2 is always linear. PCRE refuses the prefix, so after a switch to PCRE the rule stops rather than recurses. */
function re2(acceptsNull: boolean): Dialect {
  const literal = `(?:${literalPattern("*", acceptsNull)})`;
  return { prefix: String.raw`(?:\x{100})?`, gap: gapPattern("*", String.raw`\*/`), literal, many: "*" };
}

import { CONTEXTUAL, RESERVED } from "./keywords.ts";

export type TokenKind =
  | "space"
  | "comment"
  | "keyword"
  | "word"
  /** A name in backticks. */
  | "quoted"
  | "string"
  | "number"
  /** `?`, `$1`, `:name`, or the `...` of a shortened list. */
  | "placeholder"
  | "variable"
  | "symbol";

export interface Token {
  kind: TokenKind;
  text: string;
  start: number;
  /** A keyword in lower case, or a symbol. Empty for everything else, so that no name or string passes for syntax. */
  syntax: string;
  /** A string, name or comment that never ends, or whose end depends on the server's version. */
  unclosed: boolean;
}

const NUMBER = /0x[\da-f]+|0b[01]+|(?:\d+(?:\.(?!\.)\d*)?|\.\d+)(?:e[-+]?\d+)?/iy;
const OPERATOR = /<=>|->>|->|<=|>=|<>|!=|<<|>>|:=|&&|\|\|/y;
const EXECUTABLE_COMMENT = /\/\*M?!(?:\d{5,6}|\?)?/y;

/**
 * Splits any text into tokens that add up to it, in linear time. It never throws, since digests arrive cut short and
 * mangled. The inside of an executable comment (`/*!50000 ...`) is code, as it is to the server.
 */
export function tokenize(text: string): Token[] {
  const tokens: Token[] = [];
  let opener: Token | null = null;
  let previous: Token | undefined;
  for (let at = 0; at < text.length; at += previous.text.length) {
    if (opener !== null && text.startsWith("*/", at)) {
      opener.unclosed = false;
      opener = null;
      previous = token("comment", text, at, at + 2);
    } else {
      previous = readToken(text, at, previous);
      if (opener !== null && previous.text.includes("*/")) previous.unclosed = true;
      if (isExecutableOpener(previous)) opener = previous;
    }
    tokens.push(previous);
  }
  return tokens;
}

export function isCode(token: Token): boolean {
  return token.kind !== "space" && token.kind !== "comment";
}

export function isValue(token: Token | undefined): boolean {
  return token?.kind === "string" || token?.kind === "number" || token?.kind === "placeholder";
}

/** Whether the token can name a column, table or function. */
export function isName(token: Token | undefined): boolean {
  if (token === undefined) return false;
  return token.kind === "word" || token.kind === "quoted" || CONTEXTUAL.has(token.syntax);
}

/** A name without its backticks. */
export function nameOf(token: Token): string {
  if (token.kind !== "quoted") return token.text;
  const inner = token.text.slice(1, token.unclosed ? undefined : -1);
  return inner.includes("`") ? inner.replaceAll("``", "`") : inner;
}

export function isExecutableOpener(token: Token): boolean {
  return token.kind === "comment" && matchEnd(EXECUTABLE_COMMENT, token.text, 0) > 0;
}

function readToken(text: string, at: number, previous: Token | undefined): Token {
  const code = text.charCodeAt(at);
  if (isSpace(code)) return token("space", text, at, skip(text, at, isSpace));
  if (isNameCode(code)) return readWord(text, at, previous?.syntax === ".");
  const next = text[at + 1];
  switch (text[at]) {
    case "`":
      return readQuoted("quoted", text, at, at);
    case "'":
    case '"':
      return readQuoted("string", text, at, at);
    case "?":
      return token("placeholder", text, at, at + 1);
    case ",":
    case "(":
    case ")":
    case "=":
      return symbol(text, at, at + 1);
    case ".":
      if (text.startsWith("...", at)) return token("placeholder", text, at, at + 3);
      // ProxySQL prints .5 as `.?`.
      if (next === "?" && !isValue(previous) && !isName(previous)) return token("placeholder", text, at, at + 2);
      if (!isDigit(text.charCodeAt(at + 1)) || isName(previous)) return symbol(text, at, at + 1);
      return token("number", text, at, matchEnd(NUMBER, text, at));
    case "@":
      return token("variable", text, at, skip(text, next === "@" ? at + 2 : at + 1, isNameCode));
    case ":":
      if (isNameCode(text.charCodeAt(at + 1))) return token("placeholder", text, at, skip(text, at + 1, isNameCode));
      break;
    case "#":
      return readLineComment(text, at);
    case "-":
      if (next === "-" && !(text.charCodeAt(at + 2) > 32)) return readLineComment(text, at);
      break;
    case "/":
      if (next === "*") return readBlockComment(text, at);
  }
  return symbol(text, at, Math.max(matchEnd(OPERATOR, text, at), at + 1));
}

function readWord(text: string, at: number, afterDot: boolean): Token {
  const end = skip(text, at, isNameCode);
  if (afterDot) return token("word", text, at, end);
  if (isDigit(text.charCodeAt(at))) {
    // A name may start with digits, as in 2fa.
    const numberEnd = matchEnd(NUMBER, text, at);
    return numberEnd >= end ? token("number", text, at, numberEnd) : token("word", text, at, end);
  }
  if (end === at + 1 && text[end] === "'" && "nNxXbB".includes(text.charAt(at))) {
    return readQuoted("string", text, at, end);
  }
  if (text[at] === "$" && end > at + 1 && skip(text, at + 1, isDigit) === end) {
    return token("placeholder", text, at, end);
  }
  const word = token("word", text, at, end);
  const lower = word.text.toLowerCase();
  const qualifies = text[end] === "." && isNameCode(text.charCodeAt(end + 1)) && !isDigit(text.charCodeAt(end + 1));
  if (!qualifies && (RESERVED.has(lower) || CONTEXTUAL.has(lower))) {
    word.kind = "keyword";
    word.syntax = lower;
  }
  return word;
}

function readQuoted(kind: "string" | "quoted", text: string, start: number, quoteAt: number): Token {
  const quote = text[quoteAt];
  for (let at = quoteAt + 1; at < text.length; at++) {
    if (text[at] === quote) {
      if (text[at + 1] !== quote) return token(kind, text, start, at + 1);
      at++;
    } else if (kind === "string" && text[at] === "\\") at++;
  }
  return token(kind, text, start, text.length, true);
}

function readLineComment(text: string, at: number): Token {
  const end = text.indexOf("\n", at);
  return token("comment", text, at, end < 0 ? text.length : end);
}

function readBlockComment(text: string, at: number): Token {
  const openerEnd = matchEnd(EXECUTABLE_COMMENT, text, at);
  if (openerEnd > 0) return token("comment", text, at, openerEnd, true);
  const end = text.indexOf("*/", at + 2);
  return token("comment", text, at, end < 0 ? text.length : end + 2, end < 0);
}

function token(kind: TokenKind, text: string, start: number, end: number, unclosed = false): Token {
  return { kind, text: text.slice(start, end), start, syntax: "", unclosed };
}

function symbol(text: string, start: number, end: number): Token {
  const syntax = text.slice(start, end);
  return { kind: "symbol", text: syntax, start, syntax, unclosed: false };
}

function matchEnd(pattern: RegExp, text: string, at: number): number {
  pattern.lastIndex = at;
  return pattern.test(text) ? pattern.lastIndex : 0;
}

function skip(text: string, from: number, accepts: (code: number) => boolean): number {
  let at = from;
  while (at < text.length && accepts(text.charCodeAt(at))) at++;
  return at;
}

function isSpace(code: number): boolean {
  return code === 32 || (code >= 9 && code <= 13);
}

function isDigit(code: number): boolean {
  return code >= 48 && code <= 57;
}

/** Letters, digits, `_`, `$` and everything outside ASCII. */
function isNameCode(code: number): boolean {
  const lower = code | 32;
  return (lower >= 97 && lower <= 122) || isDigit(code) || code === 95 || code === 36 || code > 127;
}

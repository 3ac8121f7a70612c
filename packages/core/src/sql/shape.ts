import { RESERVED } from "./keywords.ts";
import { isName, nameOf, type Token } from "./lexer.ts";
import { FUNCTION_SYNONYMS, KEYWORD_TABLES, SYNONYMS } from "./spelling.ts";
import { findTables } from "./tables.ts";
import { MANY_VALUES, ONE_VALUE, readCode } from "./values.ts";

/** One element of a shape. */
export interface Part {
  text: string;
  /** `quoted` names are spelled exactly. In a server's digest, a `bare` one is a keyword that lost its spelling. */
  form: "quoted" | "bare" | "syntax";
}

/**
 * What is left of a statement once everything that some engine forgets or rewrites is taken out: values, plus and
 * minus, list lengths, comments, quoting, optional words, synonyms, and letter case except in table names.
 * `visit` is told each token, and how many parts come before it.
 */
export function shapeOf(text: string, visit?: (token: Token, place: number) => void): Part[] {
  const code = readCode(text);
  const tables = new Set<Token | null>(findTables(code).flatMap(({ schema, name }) => [schema, name]));
  const parts: Part[] = [];
  for (let index = 0; index < code.length; index++) {
    const token = code[index] as Token;
    const previous = code[index - 1];
    const next = code[index + 1];
    visit?.(token, parts.length);
    if (token.kind === "placeholder") addValue(parts, token.text);
    else if (token.kind === "variable") addVariable(parts, token, next);
    else if (tables.has(token)) parts.push(tablePart(token));
    else if (isName(token)) parts.push(namePart(token, previous, next));
    else if (token.syntax === ")") closeGroup(parts);
    else if (previous?.syntax === ".") parts.push({ text: token.syntax, form: "bare" });
    else if (!isOptional(token, next)) parts.push(syntax(SYNONYMS.get(token.syntax) ?? token.syntax));
  }
  return parts;
}

function syntax(text: string): Part {
  return { text, form: "syntax" };
}

function isOptional({ syntax }: Token, next: Token | undefined): boolean {
  // ProxySQL drops most of these: `qty + 1` and `qty - 1` are both `qty ?`, and `a - b` is `a  b`.
  if (syntax === "+" || syntax === "-") return true;
  if (syntax === "as") return next?.kind !== "placeholder";
  return syntax === "asc" || ((syntax === "inner" || syntax === "outer") && next?.syntax === "join");
}

function tablePart(token: Token): Part {
  const name = nameOf(token);
  if (token.kind === "quoted") return { text: name, form: "quoted" };
  const usual = SYNONYMS.get(name.toLowerCase()) ?? name.toLowerCase();
  return { text: KEYWORD_TABLES.has(usual) && name === name.toUpperCase() ? usual : name, form: "bare" };
}

function namePart(token: Token, previous: Token | undefined, next: Token | undefined): Part {
  const name = nameOf(token).toLowerCase();
  if (next?.syntax === "(") return { text: FUNCTION_SYNONYMS.get(name) ?? SYNONYMS.get(name) ?? name, form: "bare" };
  const qualified = previous?.syntax === "." || next?.syntax === ".";
  if (token.kind !== "quoted") return { text: qualified ? name : (SYNONYMS.get(name) ?? name), form: "bare" };
  // The column `null` is not the keyword, and `?` is not a value.
  const passesForSyntax = (!qualified && RESERVED.has(name)) || !/^(?:[\w$\u0080-\uffff]|\?.)/.test(name);
  return { text: passesForSyntax ? `\`${name}` : name, form: "quoted" };
}

/** MySQL prints a user variable as `@?`, and `@@session.x` in several pieces. */
function addVariable(parts: Part[], { text }: Token, next: Token | undefined): void {
  if (text.startsWith("@@")) {
    parts.push(syntax("@@"));
    if (text.length > 2) parts.push({ text: text.slice(2).toLowerCase(), form: "bare" });
  } else {
    parts.push(syntax("@"));
    if (text.length > 1 || next?.kind !== "placeholder") parts.push(syntax(ONE_VALUE));
  }
}

function addValue(parts: Part[], value: string): void {
  if (endsWith(parts, ONE_VALUE, ",") || endsWith(parts, MANY_VALUES, ",")) parts.splice(-2, 2, syntax(MANY_VALUES));
  else if (value === MANY_VALUES && endsWith(parts, ")", ",")) parts.pop();
  else parts.push(syntax(value));
}

function closeGroup(parts: Part[]): void {
  // Readyset prints `BINARY 'a'` as a cast.
  if (endsWith(parts, "cast", "(", ONE_VALUE, "binary")) {
    parts.splice(-4, 4, syntax("binary"), syntax(ONE_VALUE));
    return;
  }
  if (endsWith(parts, "in", "(", ONE_VALUE)) parts.splice(-1, 1, syntax(MANY_VALUES));
  parts.push(syntax(")"));
  const value = parts.at(-2)?.text;
  if ((value === ONE_VALUE || value === MANY_VALUES) && endsWith(parts, "(", value, ")", ",", "(", value, ")")) {
    parts.length -= 4;
  }
}

function endsWith(parts: readonly Part[], ...texts: string[]): boolean {
  const from = parts.length - texts.length;
  return texts.every((text, index) => parts[from + index]?.text === text);
}

import { ProblemError } from "../fleet/node.ts";
import { lostOperatorBetween } from "../safety/syntax.ts";
import { isCode, type Token, tokenize } from "../sql/lexer.ts";
import { MANY_VALUES } from "../sql/values.ts";

const NUMBER = /^-?(?:0|[1-9]\d*)(?:\.\d+)?$/;
const CONSTANT = /^(?:NULL|TRUE|FALSE|0x(?:[\da-fA-F]{2})+)$/;
const QUOTED = /^'((?:[^']|'')*)'$/s;
const LIST_ITEM = /\s*('(?:[^']|'')*'|[^,]*)\s*(?:,|$)/gy;
const CONTEXT_LENGTH = 32;

export interface Placeholder {
  /** It takes several values, with commas between them. */
  isList: boolean;
  /** The SQL just before it. */
  before: string;
}

function isPlaceholder({ kind }: Token): boolean {
  return kind === "placeholder";
}

export function placeholdersOf(text: string): Placeholder[] {
  return tokenize(text)
    .filter(isPlaceholder)
    .map(({ text: written, start }) => {
      const before = text.slice(Math.max(0, start - CONTEXT_LENGTH), start);
      return {
        isList: written === MANY_VALUES,
        before: start > CONTEXT_LENGTH ? before.replace(/^\S*\s/, "") : before,
      };
    });
}

/** Whether a proxy's text shows the gap of a dropped + or -, and `text` has put none back. */
export function lacksSigns(text: string, proxyText: string): boolean {
  const code = tokenize(proxyText).filter(isCode);
  const signs = (tokens: Token[]): number => tokens.filter(({ syntax }) => syntax === "+" || syntax === "-").length;
  return code.some((token, at) => lostOperatorBetween(token, code[at + 1])) && signs(tokenize(text)) <= signs(code);
}

function badValues(message: string, fix: string): ProblemError {
  return new ProblemError({ code: "bad-values", message, fix });
}

/** A backslash means different things in different SQL modes, and hex the same in all. */
function stringLiteral(text: string): string {
  if (!/[\\\p{Cc}]/u.test(text)) return `'${text.replaceAll("'", "''")}'`;
  const hex = Array.from(new TextEncoder().encode(text), (byte) => byte.toString(16).padStart(2, "0")).join("");
  return `_utf8mb4 X'${hex}'`;
}

function literal(typed: string, place: number): string {
  const text = typed.trim();
  if (text === "") throw badValues(`Value ${place} is empty, or has an empty item.`, "For an empty string, type ''.");
  if (NUMBER.test(text) || CONSTANT.test(text)) return text;
  return stringLiteral(QUOTED.exec(text)?.[1]?.replaceAll("''", "'") ?? text);
}

function listLiteral(typed: string, place: number): string {
  const items = [...typed.matchAll(LIST_ITEM)].filter(({ index }) => index === 0 || index < typed.length);
  return items.map(([, item = ""]) => literal(item, place)).join(", ");
}

/** Puts one literal in the place of each placeholder, or several in that of a list. Nothing else changes. */
export function fillStatement(text: string, values: readonly string[]): string {
  const tokens = tokenize(text);
  const count = tokens.filter(isPlaceholder).length;
  if (values.length !== count) {
    throw badValues(
      `This query takes ${count} values, not ${values.length}.`,
      "Give one for each placeholder, in order.",
    );
  }
  let place = 0;
  const parts = tokens.map((token, at) => {
    if (!isPlaceholder(token)) return token.text;
    const typed = values[place++] ?? "";
    const value = token.text === MANY_VALUES ? listLiteral(typed, place) : literal(typed, place);
    // Against its neighbours a literal could become part of another token, as in x'41' or 1e5.
    const gap = (neighbour: Token | undefined): string => (/^[\s(),]/.test(neighbour?.text ?? " ") ? "" : " ");
    return `${gap(tokens[at - 1])}${value}${gap(tokens[at + 1])}`;
  });
  return parts.join("");
}

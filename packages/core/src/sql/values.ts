import { isCode, isValue, type Token } from "./lexer.ts";
import { trustedTokens } from "./scrub.ts";
import { CHARSET_INTRODUCER } from "./spelling.ts";

export const ONE_VALUE = "?";
export const MANY_VALUES = "...";

/** A token of code, and whether white space or a comment came before it. */
export interface CodeToken extends Token {
  spaced: boolean;
}

/**
 * The code of a statement, with each value as one `?` however it was written: a literal, a parameter, NULL or TRUE,
 * with or without a character set.
 */
export function readCode(text: string): CodeToken[] {
  const code: CodeToken[] = [];
  let spaced = false;
  for (const token of trustedTokens(text)) {
    if (!isCode(token)) {
      spaced = true;
      continue;
    }
    const { kind, text: written, start, syntax, unclosed } = token;
    if (isValue(token) || isConstant(token, code)) {
      const prefix = code.splice(code.length - prefixLength(code, spaced));
      const shown = written === MANY_VALUES ? MANY_VALUES : ONE_VALUE;
      code.push({ kind: "placeholder", text: shown, start, syntax: "", unclosed, spaced: prefix[0]?.spaced ?? spaced });
    } else code.push({ kind, text: written, start, syntax, unclosed, spaced });
    spaced = false;
  }
  while (code.at(-1)?.syntax === ";") code.pop();
  return code;
}

/** NULL, TRUE and FALSE are values, except in `IS [NOT] NULL` and its kin. */
function isConstant({ syntax }: Token, before: readonly Token[]): boolean {
  if (syntax !== "null" && syntax !== "true" && syntax !== "false") return false;
  const previous = before.at(-1)?.syntax;
  return previous !== "is" && previous !== "not";
}

/** ProxySQL leaves `x?` for x'1F' and `_binary?`; MySQL prints any character set as `(_charset)`. */
function prefixLength(before: readonly Token[], spaced: boolean): number {
  const previous = before.at(-1);
  if (previous?.syntax === ")") return before.at(-2)?.text === "_charset" ? 3 : 0;
  if (previous?.kind !== "word") return 0;
  if (spaced || !/^[nxb]$/i.test(previous.text)) return CHARSET_INTRODUCER.test(previous.text) ? 1 : 0;
  return CHARSET_INTRODUCER.test(before.at(-2)?.text ?? "") ? 2 : 1;
}

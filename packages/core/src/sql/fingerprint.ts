import { hash } from "node:crypto";
import { isName, type Token } from "./lexer.ts";
import { shapeOf } from "./shape.ts";
import { PRINTED_WORDS } from "./spelling.ts";
import { type CodeToken, MANY_VALUES, readCode } from "./values.ts";

/** Fingerprints are stored, so this rises with any change to `shapeOf` that alters one. */
const VERSION = 1;

/** The key of a query: the same for ProxySQL's, Readyset's, MySQL's and a person's spelling of it. */
export function fingerprint(text: string): string {
  const parts = shapeOf(text).map((part) => part.text);
  return `v${VERSION}:${hash("sha256", parts.join("\0")).slice(0, 32)}`;
}

/** A query on one line, as its author spelled it, without values or comments. */
export function displayText(text: string): string {
  const code = foldInLists(readCode(text));
  // MySQL and MariaDB put a space between all tokens, so there it says nothing about the author's layout.
  const respaced = code.some((token, index) => token.syntax === "(" && token.spaced && code[index + 1]?.spaced);
  let shown = "";
  let previous: Token | undefined;
  for (const token of code) {
    if (previous !== undefined && needsSpace(previous, token, respaced)) shown += " ";
    const usual = token.kind === "quoted" ? undefined : PRINTED_WORDS.get(token.text.toLowerCase());
    shown += usual !== undefined && /^[A-Z_]+$/.test(token.text) ? usual.toUpperCase() : token.text;
    previous = token;
  }
  return shown;
}

function needsSpace(previous: Token, token: CodeToken, respaced: boolean): boolean {
  if (token.syntax === "," || token.syntax === ")" || previous.syntax === "(") return false;
  if (previous.syntax === ",") return true;
  if ((token.syntax === "." && isName(previous)) || (previous.syntax === "." && token.kind !== "placeholder")) {
    return token.kind === "keyword";
  }
  return token.spaced && !(respaced && token.syntax === "(" && isName(previous));
}

/** One row stands for every length of an IN list. */
function foldInLists(code: CodeToken[]): CodeToken[] {
  const folded: CodeToken[] = [];
  for (let index = 0; index < code.length; index++) {
    const token = code[index] as CodeToken;
    let last = index;
    if (token.kind === "placeholder" && code[index - 1]?.syntax === "(" && code[index - 2]?.syntax === "in") {
      while (code[last + 1]?.syntax === "," && code[last + 2]?.kind === "placeholder") last += 2;
      if (code[last + 1]?.syntax === ")") {
        folded.push({ ...token, text: MANY_VALUES, spaced: false });
        index = last;
        continue;
      }
    }
    folded.push(token);
  }
  return folded;
}

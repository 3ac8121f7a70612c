import { isName, type Token } from "./lexer.ts";
import { shapeOf } from "./shape.ts";

/** The reserved words that can end an operand. */
const OPERAND_WORD = /^(?:end|null|true|false|current_\w+|localtime\w*|utc_\w+)$/;

interface Layout {
  /** By place in the shape: the signs there, and where the token after them starts. */
  signs: Map<number, string>;
  starts: Map<number, number>;
}

function isSign(token: Token | undefined): boolean {
  return token?.syntax === "+" || token?.syntax === "-";
}

function endsOperand(token: Token | undefined): boolean {
  return (
    isName(token) || token?.kind === "placeholder" || token?.syntax === ")" || OPERAND_WORD.test(token?.syntax ?? "")
  );
}

function layoutOf(text: string): Layout {
  const placed: { token: Token; place: number }[] = [];
  shapeOf(text, (token, place) => placed.push({ token, place }));
  const layout: Layout = { signs: new Map(), starts: new Map() };
  for (const [index, { token, place }] of placed.entries()) {
    if (!isSign(token)) layout.starts.set(place, token.start);
    // In `a = -1` the sign is part of the value, and the next call may not have it.
    else if (placed[index + 1]?.token.kind !== "placeholder" || endsOperand(placed[index - 1]?.token)) {
      layout.signs.set(place, `${layout.signs.get(place) ?? ""}${token.text} `);
    }
  }
  return layout;
}

/**
 * `text` with the + and - signs that ProxySQL dropped from it, taken from a backend's text of the same query. Where the
 * two disagree on a sign they are different statements, and `text` stays as it is.
 */
export function restoreSigns(text: string, backendText: string): string {
  const [ours, theirs] = [layoutOf(text), layoutOf(backendText)];
  if ([...ours.signs].some(([place, signs]) => theirs.signs.get(place) !== signs)) return text;
  let restored = text;
  for (const [place, signs] of [...theirs.signs].sort(([a], [b]) => b - a)) {
    const start = ours.starts.get(place);
    if (start === undefined) return text;
    if (!ours.signs.has(place)) restored = restored.slice(0, start) + signs + restored.slice(start);
  }
  return restored;
}

import { tokenize } from "@cachedeck/core/sql/lexer";

const LONGEST_UNFOLDED = 24;

/**
 * Splits a SELECT around a long column list, which would fill a table's cell and hide the tables and conditions
 * that tell one query from another.
 */
export function foldColumns(text: string): [head: string, folded: string, tail: string] {
  const head = /^select (distinct )?/i.exec(text)?.[0];
  let depth = 0;
  for (const token of head ? tokenize(text) : []) {
    if (token.text === "(") depth++;
    if (token.text === ")") depth--;
    if (depth > 0 || token.kind !== "keyword" || token.text.toUpperCase() !== "FROM") continue;
    const columns = text.slice(head?.length, token.start - 1);
    if (head && columns.length > LONGEST_UNFOLDED) return [head, columns, text.slice(token.start - 1)];
    break;
  }
  return [text, "", ""];
}

import { formatDialect, mysql } from "sql-formatter";

const ONE_LINE_CHARACTERS = 80;

/** A query clause by clause. The formatter is 320 KB of script, so only the server calls this. */
export function layOut(text: string): string {
  if (text.length <= ONE_LINE_CHARACTERS) return text;
  try {
    const paramTypes = { positional: true, numbered: ["$" as const], custom: [{ regex: String.raw`\.\.\.` }] };
    // The formatter gives every keyword and column a line, which for an ORM's query fills the screen.
    return formatDialect(text, { dialect: mysql, paramTypes, expressionWidth: 80 })
      .replace(/,\n +/g, ", ")
      .replace(/^( *(?:select(?: distinct)?|from|where|(?:group|order) by|having|limit|offset|with))\n +/gim, "$1 ");
  } catch {
    // It refuses text that was cut short.
    return text;
  }
}

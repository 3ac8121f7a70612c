import { type TokenKind, tokenize } from "@cachedeck/core/sql/lexer";
import clsx from "clsx";
import { memo, type ReactNode } from "react";

/** More than fits on the widest screen. */
const LINE_CHARACTERS = 400;

/** Names keep the full ink, since they are what tells one query from another. */
const TOKEN_CLASSES: Partial<Record<TokenKind, string>> = {
  keyword: "text-accent",
  comment: "text-faint italic",
  symbol: "text-faint",
  placeholder: "text-faint",
  string: "text-good",
  number: "text-good",
};

/** One element for each run of a colour. A table of queries has thousands of tokens, and each element costs time. */
export function highlight(text: string): ReactNode {
  const runs: { start: number; text: string; className: string | undefined }[] = [];
  for (const token of tokenize(text)) {
    const className = token.text === "." ? undefined : TOKEN_CLASSES[token.kind];
    const last = runs.at(-1);
    if (last && (last.className === className || token.text.trim() === "")) last.text += token.text;
    else runs.push({ start: token.start, text: token.text, className });
  }
  return runs.map(({ start, text, className }) =>
    className ? (
      <span key={start} className={className}>
        {text}
      </span>
    ) : (
      text
    ),
  );
}

/** One line, cut to fit. In a table, give the cell `w-full max-w-0`. */
export const Sql = memo(function Sql({ text, className }: { text: string; className?: string }): ReactNode {
  return (
    <code title={text} className={clsx("block truncate text-xs/5 font-normal", className)}>
      {highlight(text.slice(0, LINE_CHARACTERS))}
    </code>
  );
});

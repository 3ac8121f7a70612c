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

export function highlight(text: string): ReactNode {
  return tokenize(text).map((token) => {
    const className = TOKEN_CLASSES[token.kind];
    return className ? (
      <span key={token.start} className={className}>
        {token.text}
      </span>
    ) : (
      token.text
    );
  });
}

/** One line, cut to fit. In a table, give the cell `w-full max-w-0`. */
export const Sql = memo(function Sql({ text, className }: { text: string; className?: string }): ReactNode {
  return (
    <code title={text} className={clsx("block truncate text-xs/5 font-normal", className)}>
      {highlight(text.slice(0, LINE_CHARACTERS))}
    </code>
  );
});

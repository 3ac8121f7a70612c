"use client";
import { memo, type ReactNode } from "react";
import { useHref } from "#shell/cluster.tsx";
import { Link } from "#ui/link.tsx";
import { highlight } from "#ui/sql.tsx";
import { foldColumns } from "./fold.ts";

/** More than fits on the widest screen. */
const PART_CHARACTERS = 300;

export const FoldedSql = memo(function FoldedSql({ text }: { text: string }): ReactNode {
  const [head = "", folded, tail = ""] = foldColumns(text).map((part) => part.slice(0, PART_CHARACTERS));
  return (
    <code title={text} className="relative block truncate text-xs/5 font-normal">
      {highlight(head)}
      {folded && (
        <span className="rounded-sm bg-hover px-1 text-muted before:content-['…'/'']">
          <span className="sr-only">{folded}</span>
        </span>
      )}
      {highlight(tail)}
    </code>
  );
});

/** A query's text on one line, leading to its screen. Its table cell needs `w-full max-w-0`. */
export function QueryLink({ query }: { query: { id: number; text: string } }): ReactNode {
  const href = useHref()(`/queries/${query.id}`);
  return (
    <Link
      href={href}
      className="block min-w-0 rounded-xs py-1 decoration-line-strong underline-offset-4 hover:underline"
    >
      <FoldedSql text={query.text} />
    </Link>
  );
}

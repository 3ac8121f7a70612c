"use client";
import Link from "next/link";
import type { ReactNode } from "react";
import { useHref } from "#shell/cluster.tsx";
import { Sql } from "#ui/sql.tsx";

/** A query's text on one line, leading to its screen. Its table cell needs `w-full max-w-0`. */
export function QueryLink({ query }: { query: { id: number; text: string } }): ReactNode {
  const href = useHref()(`/queries/${query.id}`);
  return (
    <Link
      href={href}
      prefetch={false}
      className="block min-w-0 rounded-xs py-1 decoration-line-strong underline-offset-4 hover:underline"
    >
      <Sql text={query.text} />
    </Link>
  );
}

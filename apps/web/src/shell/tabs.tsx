"use client";
import { usePathname } from "next/navigation";
import type { ReactNode } from "react";
import { Link } from "#ui/link.tsx";
import { useHref } from "./cluster.tsx";

/** Tabs that are pages. */
export function Tabs({ label, tabs }: { label: string; tabs: { path: string; label: string }[] }): ReactNode {
  const pathname = usePathname();
  const href = useHref();
  return (
    <nav aria-label={label} className="flex flex-wrap gap-x-5 shadow-[inset_0_-1px_var(--color-line)]">
      {tabs.map((tab) => (
        <Link
          key={tab.path}
          href={href(tab.path)}
          aria-current={tab.path === pathname ? "page" : undefined}
          className="flex h-9 shrink-0 items-center gap-1.5 border-b-2 border-transparent font-medium text-faint -outline-offset-2 hover:text-ink aria-[current]:border-ink aria-[current]:text-ink"
        >
          {tab.label}
        </Link>
      ))}
    </nav>
  );
}

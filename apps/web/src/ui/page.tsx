import clsx from "clsx";
import { ChevronRight } from "lucide-react";
import type { ReactNode } from "react";
import { Updating } from "#trpc/updating.tsx";
import { Link } from "./link.tsx";

interface PageProps {
  title: ReactNode;
  /** The page above this one, shown before the title. */
  parent?: { href: string; label: string };
  /** Badges beside the title. */
  status?: ReactNode;
  actions?: ReactNode;
  /** For reading and forms. */
  narrow?: boolean;
  children: ReactNode;
}

/** A screen: its header bar, then its children in a column. */
export function Page({ title, parent, status, actions, narrow, children }: PageProps): ReactNode {
  return (
    <>
      <header className="flex min-h-13 flex-wrap items-center gap-x-4 gap-y-2 border-b px-(--gutter) py-2">
        <div className="flex min-w-0 flex-auto items-center gap-2 text-[0.875rem]">
          {parent && (
            <>
              <Link href={parent.href} className="rounded-xs text-muted hover:text-ink">
                {parent.label}
              </Link>
              <ChevronRight className="text-faint" />
            </>
          )}
          <h1 className="truncate font-medium">{title}</h1>
          {status}
          <Updating />
        </div>
        {actions && <div className="flex flex-wrap items-center gap-2">{actions}</div>}
      </header>
      <div className={clsx("flex flex-col gap-6 px-(--gutter) pt-5 pb-16", narrow && "mx-auto max-w-4xl")}>
        {children}
      </div>
    </>
  );
}

interface SectionProps {
  id?: string;
  title: string;
  description?: ReactNode;
  actions?: ReactNode;
  className?: string;
  children: ReactNode;
}

export function Section({ id, title, description, actions, className, children }: SectionProps): ReactNode {
  return (
    <section id={id} aria-label={title} className={clsx("flex min-w-0 flex-col gap-3", className)}>
      <div className="flex flex-wrap items-center justify-between gap-x-4 gap-y-2">
        <div className="min-w-0 flex-1 basis-48">
          <h2 className="text-[0.875rem] font-medium">{title}</h2>
          {description && <p className="mt-0.5 max-w-2xl text-muted">{description}</p>}
        </div>
        {actions && <div className="flex flex-wrap items-center gap-2">{actions}</div>}
      </div>
      {children}
    </section>
  );
}

/** Labelled values, one to a line. Entries whose value is null are left out. */
export function Facts({ items }: { items: [label: string, value: ReactNode][] }): ReactNode {
  return (
    <dl className="grid grid-cols-[max-content_minmax(0,1fr)] gap-x-6 gap-y-2">
      {items
        .filter(([, value]) => value !== null)
        .map(([label, value]) => (
          <div key={label} className="contents">
            <dt className="text-faint">{label}</dt>
            <dd className="wrap-anywhere">{value}</dd>
          </div>
        ))}
    </dl>
  );
}

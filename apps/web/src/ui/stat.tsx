import type { ReactNode } from "react";

/** A row of Stats in one card, two to a line on a phone. */
export function Stats({ children }: { children: ReactNode }): ReactNode {
  return (
    <dl className="card grid grid-cols-2 overflow-hidden md:auto-cols-fr md:grid-flow-col md:grid-cols-none">
      {children}
    </dl>
  );
}

interface StatProps {
  label: string;
  value: ReactNode;
  /** A line under the value, such as the change on last week. */
  detail?: ReactNode;
  /** Beside the value: a Sparkline. */
  children?: ReactNode;
}

export function Stat({ label, value, detail, children }: StatProps): ReactNode {
  return (
    <div className="@container min-w-0 px-4 py-3.5 shadow-[1px_0_var(--color-line),0_1px_var(--color-line)]">
      <dt className="truncate text-muted">{label}</dt>
      <dd className="mt-1 flex items-center justify-between gap-3">
        <span className="text-2xl font-medium tracking-tight whitespace-nowrap">{value}</span>
        {children && <span className="hidden @[13rem]:block">{children}</span>}
      </dd>
      {detail && <dd className="mt-1 text-xs text-faint">{detail}</dd>}
    </div>
  );
}

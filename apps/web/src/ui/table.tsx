import clsx from "clsx";
import { ArrowDown, ArrowUp } from "lucide-react";
import type { ComponentProps, ReactNode } from "react";

interface TableProps extends ComponentProps<"table"> {
  label: string;
  /** Runs to the edges of the page, with a sticky header. Otherwise it sits in a card. */
  bleed?: boolean;
}

/** Styles plain `tr`, `th` and `td`. Give a narrow screen a `min-w-*` to scroll, or hide columns. */
export function Table({ label, bleed, className, ...rest }: TableProps): ReactNode {
  return (
    <div
      className={clsx(
        "relative",
        bleed
          ? "-mx-(--gutter) border-t [--edge:var(--gutter)] max-lg:overflow-x-auto"
          : "card overflow-x-auto [--edge:--spacing(4)]",
      )}
    >
      <table aria-label={label} className={clsx("data-table", className)} {...rest} />
    </div>
  );
}

interface ThProps extends ComponentProps<"th"> {
  numeric?: boolean;
  sorted?: "ascending" | "descending" | false;
  onSort?: () => void;
}

export function Th({ numeric, sorted, onSort, className, children, ...rest }: ThProps): ReactNode {
  const Arrow = sorted === "ascending" ? ArrowUp : ArrowDown;
  return (
    <th scope="col" aria-sort={sorted || undefined} className={clsx(numeric && "text-right", className)} {...rest}>
      {onSort ? (
        <button
          type="button"
          onClick={onSort}
          className={clsx(
            "inline-flex h-6 items-center gap-1 rounded-xs hover:text-ink",
            numeric && "flex-row-reverse",
            sorted && "font-medium text-ink",
          )}
        >
          {children}
          {sorted && <Arrow className="size-3" />}
        </button>
      ) : (
        children
      )}
    </th>
  );
}

export function Td({ numeric, className, ...rest }: ComponentProps<"td"> & { numeric?: boolean }): ReactNode {
  return <td className={clsx(numeric && "text-right whitespace-nowrap", className)} {...rest} />;
}

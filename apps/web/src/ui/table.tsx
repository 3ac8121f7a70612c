import clsx from "clsx";
import { ArrowDown, ArrowUp } from "lucide-react";
import type { ComponentProps, ReactNode } from "react";

export interface TableProps extends ComponentProps<"table"> {
  label: string;
  /** Runs to the edges of the page, with a sticky header. Otherwise it sits in a card. */
  bleed?: boolean;
}

/** Styles plain `tr`, `th` and `td`, for what is not a list of like rows. For such a list there is `DataTable`. */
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

export interface ThProps extends ComponentProps<"th"> {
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

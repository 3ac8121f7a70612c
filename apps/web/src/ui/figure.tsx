import clsx from "clsx";
import type { ReactNode } from "react";
import type { Format } from "./format.ts";
import { Tooltip } from "./tooltip.tsx";

const SIGNS = { upper: "≤ ", lower: "≥ " };

interface FigureProps {
  value: number | null | undefined;
  format: Format;
  /** Why the value is missing or only a bound, and the remedy. */
  note?: string | null;
  bound?: keyof typeof SIGNS | null;
}

export function Figure({ value, format, note, bound }: FigureProps): ReactNode {
  const missing = value === null || value === undefined;
  const text = `${bound && !missing ? SIGNS[bound] : ""}${format(value)}`;
  const className = clsx("whitespace-nowrap", missing && "text-faint");
  if (!note) return <span className={className}>{text}</span>;
  return (
    <Tooltip content={note}>
      <button
        type="button"
        aria-label={`${missing ? "Not measured" : text}. ${note}`}
        className={clsx(
          className,
          "relative cursor-help rounded-xs underline decoration-line-strong decoration-dotted decoration-1 underline-offset-4",
        )}
      >
        {text}
      </button>
    </Tooltip>
  );
}

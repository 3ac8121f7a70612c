import type { ReactNode } from "react";
import type { Format } from "../format.ts";
import { type ChartColor, COLORS } from "./colors.ts";

interface BarProps {
  /** From 0 to 1. */
  share: number;
  color?: ChartColor;
}

/** A share of the width that it is given, such as a table cell's. */
export function Bar({ share, color = "accent" }: BarProps): ReactNode {
  return (
    <span className="block h-1.5 w-full overflow-hidden rounded-xs bg-hover">
      <span className="block h-full rounded-xs" style={{ width: `${share * 100}%`, background: COLORS[color] }} />
    </span>
  );
}

interface BarChartProps {
  title: string;
  bars: { label: string; value: number | null; color?: ChartColor }[];
  format: Format;
}

/** Horizontal bars from zero, in the order given. */
export function BarChart({ title, bars, format }: BarChartProps): ReactNode {
  const top = Math.max(...bars.map((bar) => bar.value ?? 0)) || 1;
  return (
    <figure className="min-w-0">
      <figcaption className="mb-2 font-medium">{title}</figcaption>
      <dl className="grid grid-cols-[fit-content(40%)_1fr_max-content] items-center gap-x-3 gap-y-1.5">
        {bars.map(({ label, value, color = "accent" }) => (
          <div key={label} className="contents">
            <dt className="truncate text-muted">{label}</dt>
            <dd aria-hidden="true">
              {value !== null && (
                <span
                  className="block h-3 min-w-px rounded-r-xs"
                  style={{ width: `${(value / top) * 100}%`, background: COLORS[color] }}
                />
              )}
            </dd>
            <dd className="text-right">{format(value)}</dd>
          </div>
        ))}
      </dl>
    </figure>
  );
}

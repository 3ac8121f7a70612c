import { clsx } from "clsx";
import type { ReactNode } from "react";
import type { Format } from "../format.ts";
import { formatCores, formatNumber } from "../format.ts";
import { COLORS } from "./colors.ts";
import type { Series } from "./series.ts";
import { bandsOf, levelsOf, pathsOf, SIDE } from "./shapes.ts";

/** The margins around the plotted area, in pixels. Fixed, so that charts line up. */
export const MARGIN = { left: 56, right: 4, top: 14, bottom: 22 };
const FILL_OPACITIES = { line: 0, dashed: 0, area: 0.08, stack: 0.18 };
/** With more ticks than this, a narrow plot shows every other one. */
const ROOMY_TICKS = 4;

export interface Axes {
  from: number;
  to: number;
  ticks: number[];
  formatTick: (x: number) => string;
  format: Format;
  /** Fixes the top of the axis: 1 for a ratio. */
  max?: number;
}

/** How far along the axis `x` lies, as a CSS length. */
export function leftOf(x: number, { from, to }: Axes): string {
  return `${(100 * (x - from)) / (to - from)}%`;
}

/** Axes and lines, filling the nearest positioned element. */
export function Plot({ series, axes }: { series: Series[]; axes: Axes }): ReactNode {
  const { ticks, formatTick, format } = axes;
  // A word has no room in the margin, and stands beside the title.
  const formatLevel = format === formatCores ? formatNumber : format;
  const bands = bandsOf(series);
  const levels = levelsOf(bands, axes.max);
  const max = levels.at(-1) ?? 1;
  const lines = series.map(({ name, color, style = "line" }, at) => {
    const { line, fill, dots } = pathsOf(bands[at] ?? [], { ...axes, max });
    const dashed = style === "dashed" && { strokeWidth: 1.25, strokeDasharray: "3 4", opacity: 0.7 };
    return (
      <g key={name} stroke={COLORS[color]}>
        {FILL_OPACITIES[style] > 0 && (
          <path d={fill} stroke="none" fill={COLORS[color]} opacity={FILL_OPACITIES[style]} />
        )}
        <path d={line} vectorEffect="non-scaling-stroke" strokeWidth={1.5} {...dashed} />
        {dots && <path d={dots} vectorEffect="non-scaling-stroke" strokeWidth={3} />}
      </g>
    );
  });
  return (
    <div
      aria-hidden="true"
      className="@container pointer-events-none absolute text-[11px]/4 whitespace-nowrap text-faint"
      style={MARGIN}
    >
      {levels.map((level) => (
        <span
          key={level}
          className={clsx("absolute inset-x-0 border-t", level === 0 && "border-line-strong")}
          style={{ top: `${100 - (100 * level) / max}%` }}
        >
          <span className="absolute -top-2 right-full pr-2">{level === 0 ? "0" : formatLevel(level)}</span>
        </span>
      ))}
      {ticks.map((x, index) => (
        <span
          key={x}
          className={clsx(
            "absolute top-full h-1 border-l border-line-strong",
            ticks.length > ROOMY_TICKS && index % 2 === 1 && "@max-[26rem]:hidden",
          )}
          style={{ left: leftOf(x, axes) }}
        >
          <span className="absolute top-1.5 -translate-x-1/2">{formatTick(x)}</span>
        </span>
      ))}
      <svg
        aria-hidden="true"
        viewBox={`0 0 ${SIDE} ${SIDE}`}
        preserveAspectRatio="none"
        fill="none"
        strokeLinecap="round"
        strokeLinejoin="round"
        className="absolute size-full overflow-visible [clip-path:inset(-2px)]"
      >
        {/* Earlier series lie on top, so that a stacked part of zero does not paint over the one below it. */}
        {lines.toReversed()}
      </svg>
    </div>
  );
}

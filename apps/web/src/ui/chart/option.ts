import type { EChartsCoreOption } from "echarts/core";
import type { Format } from "../format.ts";
import { type ChartColor, COLORS } from "./colors.ts";

/** The margins around the plotted area, in pixels. Fixed, so that charts line up and a pointer maps to a time. */
export const MARGIN = { left: 56, right: 4, top: 14, bottom: 22 };

/** A null value is a gap. */
export type Point = [x: number, value: number | null];

export interface Series {
  name: string;
  color: ChartColor;
  points: Point[];
  /** "stack" is for parts of a whole, on the same x values. "dashed" is for an earlier period, moved onto this one. */
  style?: "line" | "area" | "stack" | "dashed";
}

export interface Axes {
  from: number;
  to: number;
  ticks: number[];
  formatTick: (x: number) => string;
  format: Format;
  max?: number;
}

const LABEL = { color: "var(--color-faint)", fontFamily: "var(--font-sans)", fontSize: 11 };

export function buildOption(series: Series[], { from, to, ticks, formatTick, format, max }: Axes): EChartsCoreOption {
  return {
    animation: false,
    grid: { ...MARGIN, outerBoundsMode: "none" },
    xAxis: {
      type: "value",
      min: from,
      max: to,
      axisLine: { lineStyle: { color: "var(--color-line-strong)" } },
      axisTick: { customValues: ticks, length: 3 },
      axisLabel: { ...LABEL, customValues: ticks, formatter: formatTick },
      splitLine: { show: false },
    },
    yAxis: {
      type: "value",
      min: 0,
      max: max ?? null,
      interval: max === undefined ? null : max / 4,
      splitNumber: 3,
      axisLine: { show: false },
      axisTick: { show: false },
      axisLabel: { ...LABEL, formatter: (value: number) => (value === 0 ? "0" : format(value)) },
      splitLine: { lineStyle: { color: "var(--color-line)" } },
    },
    series: series.map(lineOption),
  };
}

function lineOption({ color, points, style = "line" }: Series, position: number): object {
  const isGap = (index: number): boolean => (points[index]?.[1] ?? null) === null;
  return {
    type: "line",
    silent: true,
    emphasis: { disabled: true },
    // Earlier series lie on top, so that a stacked part of zero does not paint over the one below it.
    z: style === "dashed" ? 1 : 20 - position,
    stack: style === "stack" ? "whole" : undefined,
    // ECharts stacks the wrong dimension when both axes are numeric, unless x is declared a time.
    dimensions: [{ name: "x", type: "time" }, "y"],
    symbol: "none",
    // A reading between two gaps has no line to be seen by.
    data: points.map((point, index) =>
      !isGap(index) && isGap(index - 1) && isGap(index + 1) ? { value: point, symbol: "circle", symbolSize: 3 } : point,
    ),
    itemStyle: { color: COLORS[color] },
    lineStyle: style === "dashed" ? { width: 1.25, type: [4, 3], opacity: 0.7 } : { width: 1.5 },
    areaStyle: { opacity: { line: 0, dashed: 0, area: 0.08, stack: 0.18 }[style] },
  };
}

/** The point closest to `x`. */
export function nearest(points: Point[], x: number): Point | undefined {
  const after = points.findIndex(([at]) => at >= x);
  if (after === -1) return points.at(-1);
  const [left, right] = [points[after - 1], points[after]];
  return left && right && x - left[0] < right[0] - x ? left : right;
}

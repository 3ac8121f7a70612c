import type { ReactNode } from "react";
import { type ChartColor, COLORS } from "./colors.ts";

const PAD = 1.5;

interface SparklineProps {
  /** A null is a gap. */
  values: readonly (number | null)[];
  color?: ChartColor;
  /** The top of the scale, which starts at zero. */
  max?: number;
  width?: number;
  height?: number;
}

export function Sparkline({ values, color = "accent", max, width = 80, height = 20 }: SparklineProps): ReactNode {
  const top = max ?? (Math.max(0, ...values.map((value) => value ?? 0)) || 1);
  const stepX = (width - 2 * PAD) / Math.max(1, values.length - 1);
  const runs: { x: string; y: string }[][] = [];
  values.forEach((value, index) => {
    if (value === null) return;
    if ((values[index - 1] ?? null) === null) runs.push([]);
    const y = height - PAD - (value / top) * (height - 2 * PAD);
    runs.at(-1)?.push({ x: (PAD + index * stepX).toFixed(1), y: y.toFixed(1) });
  });
  // "h0" gives a lone point a dot.
  const lines = runs.map((run) => `M${run.map(({ x, y }) => `${x} ${y}`).join("L")}h0`);
  const areas = lines.map((line, index) => `${line}V${height}H${runs[index]?.[0]?.x}Z`);
  return (
    <svg aria-hidden="true" width={width} height={height} viewBox={`0 0 ${width} ${height}`} className="block">
      <path d={areas.join("")} fill={COLORS[color]} opacity={0.1} />
      <path
        d={lines.join("")}
        fill="none"
        stroke={COLORS[color]}
        strokeWidth={1.25}
        strokeLinecap="round"
        strokeLinejoin="round"
      />
    </svg>
  );
}

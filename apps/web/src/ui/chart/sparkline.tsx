import type { ReactNode } from "react";
import { type ChartColor, COLORS } from "./colors.ts";
import { pathsOf, SIDE } from "./shapes.ts";

interface SparklineProps {
  /** A null is a gap. */
  values: readonly (number | null)[];
  color: ChartColor;
  /** The top of the scale, which starts at zero. */
  max?: number;
  width: number;
  height: number;
}

export function Sparkline({ values, color, max, ...size }: SparklineProps): ReactNode {
  const { line, fill } = pathsOf(
    values.map((top, x) => ({ x, base: 0, top })),
    {
      from: 0,
      to: Math.max(1, values.length - 1),
      max: max ?? (Math.max(0, ...values.map((value) => value ?? 0)) || 1),
    },
  );
  return (
    <svg
      aria-hidden="true"
      {...size}
      viewBox={`0 0 ${SIDE} ${SIDE}`}
      preserveAspectRatio="none"
      className="block overflow-visible"
    >
      <path d={fill} fill={COLORS[color]} opacity={0.1} />
      <path
        d={line}
        fill="none"
        stroke={COLORS[color]}
        strokeWidth={1.25}
        strokeLinecap="round"
        strokeLinejoin="round"
        vectorEffect="non-scaling-stroke"
      />
    </svg>
  );
}

import { bisectCenter } from "d3-array";
import type { ChartColor } from "./colors.ts";

/** A null value is a gap. */
export type Point = [x: number, value: number | null];

export interface Series {
  name: string;
  color: ChartColor;
  /** In order of x. */
  points: Point[];
  /** "stack" is for parts of a whole, on the same x values. "dashed" is for an earlier period, moved onto this one. */
  style?: "line" | "area" | "stack" | "dashed";
}

export interface Marker {
  x: number;
  label: string;
  color?: ChartColor;
}

/** The value of the point closest to `x`. A series has none before its start or after its end. */
export function valueAt({ points }: Series, x: number): number | null {
  const xs = points.map(([at]) => at);
  const inside = x >= (xs[0] ?? Infinity) && x <= (xs.at(-1) ?? -Infinity);
  return inside ? (points[bisectCenter(xs, x)]?.[1] ?? null) : null;
}

import { range, tickStep } from "d3-array";
import { area, line } from "d3-shape";
import type { Series } from "./series.ts";

/** Paths are drawn in a square of this side, which the browser stretches. So the server needs no width to draw them. */
export const SIDE = 1000;

interface Band {
  x: number;
  base: number;
  /** `null` is a gap. */
  top: number | null;
}

/** Each series as the space that it fills: from zero, or from the stacked series before it. */
export function bandsOf(series: Series[]): Band[][] {
  const stacked: number[] = [];
  return series.map(({ points, style }) =>
    points.map(([x, value], index) => {
      if (style !== "stack") return { x, base: 0, top: value };
      const base = stacked[index] ?? 0;
      stacked[index] = base + (value ?? 0);
      return { x, base, top: value === null ? null : base + value };
    }),
  );
}

/** Round values from zero to the first that holds every band, or the quarters of `max`. */
export function levelsOf(bands: Band[][], max?: number): number[] {
  const highest = Math.max(0, ...bands.flat().map(({ top }) => top ?? 0)) || 1;
  const step = max === undefined ? tickStep(0, highest, 3) : max / 4;
  return range(Math.ceil((max ?? highest) / step) + 1).map((index) => index * step);
}

interface Paths {
  line: string;
  fill: string;
  /** Readings between two gaps, which have no line to be seen by. */
  dots: string;
}

export function pathsOf(bands: Band[], { from, to, max }: { from: number; to: number; max: number }): Paths {
  const left = ({ x }: Band): number => ((x - from) / (to - from)) * SIDE;
  const down = (value: number): number => (1 - Math.max(0, Math.min(1, value / max))) * SIDE;
  const top = (band: Band): number => down(band.top ?? 0);
  const isKnown = (index: number): boolean => typeof bands[index]?.top === "number";
  const edge = line(left, top).digits(0);
  const filled = area(left, ({ base }) => down(base), top).digits(0);
  return {
    line: edge.defined((_band, index) => isKnown(index))(bands) ?? "",
    fill: filled.defined((_band, index) => isKnown(index))(bands) ?? "",
    dots: edge.defined((_band, index) => isKnown(index) && !isKnown(index - 1) && !isKnown(index + 1))(bands) ?? "",
  };
}

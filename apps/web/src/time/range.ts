import { useQueryStates } from "nuqs";
import { rangeParams } from "./range-params.ts";

const MIN_ZOOM_MS = 30_000;

export interface Range {
  from: string;
  to: string;
}

export function fixedRange(fromMs: number, toMs: number): Range {
  const toSecond = (ms: number): string => `${new Date(ms).toISOString().slice(0, 19)}Z`;
  return { from: toSecond(fromMs), to: toSecond(toMs) };
}

interface RangeState {
  range: Range;
  setRange: (range: Range) => void;
  /** For a TimeChart's `onZoom`. */
  zoom: (fromMs: number, toMs: number) => void;
}

export function useRange(): RangeState {
  const [range, setRange] = useQueryStates(rangeParams, { history: "push" });
  return {
    range,
    setRange,
    zoom: (fromMs, toMs) => setRange(fixedRange(Math.min(fromMs, toMs - MIN_ZOOM_MS), toMs)),
  };
}

"use client";
import { formatDuration } from "@cachedeck/core/time/duration";
import type { ReactNode } from "react";
import { MARGIN, Plot } from "#ui/chart/plot.tsx";
import type { Series } from "#ui/chart/series.ts";
import type { Format } from "#ui/format.ts";

const TICKS_MS = [1000, 5000, 30_000, 300_000];

interface CurveChartProps {
  title: string;
  /** The figure at the chosen TTL. */
  summary: ReactNode;
  /** The TTLs in order, evenly spaced, and one value for each in every line. */
  ttlsMs: number[];
  lines: (Omit<Series, "points"> & { values: (number | null)[] })[];
  chosen: number;
  /** TTLs past this one are shaded. */
  limitMs: number;
  format: Format;
  max?: number;
  height: number;
}

/** A figure against TTL. Its steps are those of the slider below it. */
export function CurveChart(props: CurveChartProps): ReactNode {
  const { title, summary, ttlsMs, lines, chosen, limitMs, format, max, height } = props;

  const last = ttlsMs.length - 1;
  const series = lines.map((line): Series => ({ ...line, points: line.values.map((value, step) => [step, value]) }));
  const axes = {
    from: 0,
    to: last,
    ticks: TICKS_MS.map((ms) => ttlsMs.indexOf(ms)),
    formatTick: (step: number): string => formatDuration(ttlsMs[step] ?? 0),
    format,
    max,
  };
  const at = (step: number): string => `${(100 * step) / last}%`;
  return (
    <figure>
      <figcaption className="flex items-baseline justify-between gap-3">
        <span className="text-faint">{title}</span>
        <span>{summary}</span>
      </figcaption>
      <div className="relative -ml-3" style={{ height }}>
        <div aria-hidden="true" className="absolute" style={MARGIN}>
          <div
            className="absolute inset-y-0 right-0 bg-hover"
            style={{ left: at(ttlsMs.findLastIndex((ms) => ms <= limitMs)) }}
          />
          <div className="absolute inset-y-0 w-px bg-accent" style={{ left: at(chosen) }} />
        </div>
        <Plot series={series} axes={axes} />
      </div>
    </figure>
  );
}

"use client";
import { type ReactNode, useMemo } from "react";
import { endsOf } from "#figures/series.ts";
import { useRange } from "#time/range.ts";
import type { Outputs } from "#trpc/query-client.ts";
import type { Series } from "#ui/chart/option.ts";
import type { Marker } from "#ui/chart/overlay.tsx";
import { TimeChart } from "#ui/chart/time-chart.tsx";
import { formatBytes } from "#ui/format.ts";
import type { NodeChart } from "./measures.ts";

interface MeasureChartProps {
  chart: NodeChart;
  history: Outputs["history"]["nodeSeries"];
  markers: Marker[];
}

/** Bytes are worded in powers of two, so only such an axis has round ticks. */
function binaryCeiling(series: Series[]): number {
  const values = series.flatMap(({ points }) => points.map(([, value]) => value ?? 0));
  return 2 ** Math.ceil(Math.log2(Math.max(1024, ...values)));
}

export function MeasureChart({
  chart: { title, format, max, lines, empty },
  history,
  markers,
}: MeasureChartProps): ReactNode {
  const { zoom } = useRange();
  const series = useMemo(
    (): Series[] =>
      lines
        .filter(({ read }) => read(history.totals) !== null)
        .map(({ read, ...look }) => ({
          ...look,
          points: history.points.map((point) => [Date.parse(point.at), read(point)]),
        })),
    [lines, history],
  );
  if (series.length === 0 && !empty) return null;
  const summary = format(lines[0]?.read(history.totals));
  return (
    <TimeChart
      {...{ title, summary, series, format, empty, markers }}
      max={format === formatBytes ? binaryCeiling(series) : max}
      {...endsOf(history)}
      height={150}
      onZoom={zoom}
    />
  );
}

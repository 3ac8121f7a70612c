"use client";
import { type ReactNode, useMemo } from "react";
import { endsOf } from "#figures/series.ts";
import { useRange } from "#time/range.ts";
import type { Outputs } from "#trpc/query-client.ts";
import type { Series } from "#ui/chart/option.ts";
import type { Marker } from "#ui/chart/overlay.tsx";
import { TimeChart } from "#ui/chart/time-chart.tsx";
import type { NodeChart } from "./measures.ts";

interface MeasureChartProps {
  chart: NodeChart;
  history: Outputs["history"]["nodeSeries"];
  markers: Marker[];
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
      {...{ title, summary, series, format, max, empty, markers }}
      {...endsOf(history)}
      height={150}
      onZoom={zoom}
    />
  );
}

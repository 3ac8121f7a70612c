"use client";
import { type ReactNode, useMemo } from "react";
import { endsOf } from "#figures/series.ts";
import { useRange } from "#time/range.ts";
import type { Outputs } from "#trpc/query-client.ts";
import { ChartGrid, ChartSkeletons } from "#ui/chart/chart.tsx";
import type { Marker, Series } from "#ui/chart/series.ts";
import { TimeChart } from "#ui/chart/time-chart.tsx";
import { formatBytes } from "#ui/format.ts";
import { Loaded, type Read } from "#ui/states.tsx";
import type { NodeChart } from "./measures.ts";

const HEIGHT_PX = 150;

type NodeHistory = Outputs["history"]["nodeSeries"];

interface MeasureChartProps {
  chart: NodeChart;
  history: NodeHistory;
  markers: Marker[];
}

/** Bytes are worded in powers of two, so only such an axis has round ticks. */
function binaryCeiling(series: Series[]): number {
  const values = series.flatMap(({ points }) => points.map(([, value]) => value ?? 0));
  return 2 ** Math.ceil(Math.log2(Math.max(1024, ...values)));
}

function MeasureChart({ chart: { title, format, max, lines, empty }, history, markers }: MeasureChartProps): ReactNode {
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
      height={HEIGHT_PX}
      onZoom={zoom}
    />
  );
}

interface NodeChartsProps {
  charts: NodeChart[];
  history: Read<NodeHistory>;
  markers: Marker[];
}

export function NodeCharts({ charts, history, markers }: NodeChartsProps): ReactNode {
  return (
    <Loaded query={history} skeleton={<ChartSkeletons count={4} height={HEIGHT_PX} />}>
      {(data) => (
        <ChartGrid>
          {charts.map((chart) => (
            <MeasureChart key={chart.title} chart={chart} history={data} markers={markers} />
          ))}
        </ChartGrid>
      )}
    </Loaded>
  );
}

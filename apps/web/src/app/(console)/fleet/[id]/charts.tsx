"use client";
import { toCsv } from "@cachedeck/core/history/csv";
import { type ReactNode, useMemo } from "react";
import { CsvButton } from "#figures/csv.tsx";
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
  actions: ReactNode;
}

/** Bytes are worded in powers of two, so only such an axis has round ticks. */
function binaryCeiling(series: Series[]): number {
  const values = series.flatMap(({ points }) => points.map(([, value]) => value ?? 0));
  return 2 ** Math.ceil(Math.log2(Math.max(1024, ...values)));
}

function measuredLines({ lines }: NodeChart, { totals }: NodeHistory): NodeChart["lines"] {
  return lines.filter(({ read }) => read(totals) !== null);
}

function csvOf(charts: readonly NodeChart[], history: NodeHistory): string {
  const columns = charts.flatMap((chart) =>
    measuredLines(chart, history).map(({ name, read }) => ({
      name: name === chart.title ? name : `${chart.title}: ${name}`,
      read,
    })),
  );
  return toCsv(
    ["at", ...columns.map(({ name }) => name)],
    history.points.map((point) => [point.at, ...columns.map(({ read }) => read(point))]),
  );
}

function MeasureChart({ chart, history, markers, actions }: MeasureChartProps): ReactNode {
  const { title, format, max, lines, empty } = chart;
  const { zoom } = useRange();
  const series = useMemo(
    (): Series[] =>
      measuredLines(chart, history).map(({ read, ...look }) => ({
        ...look,
        points: history.points.map((point) => [Date.parse(point.at), read(point)]),
      })),
    [chart, history],
  );
  const summary = format(lines[0]?.read(history.totals));
  return (
    <TimeChart
      {...{ title, summary, series, format, empty, markers, actions }}
      max={format === formatBytes ? binaryCeiling(series) : max}
      {...endsOf(history)}
      height={HEIGHT_PX}
      onZoom={zoom}
    />
  );
}

interface NodeChartsProps {
  nodeName: string;
  charts: NodeChart[];
  history: Read<NodeHistory>;
  markers: Marker[];
}

export function NodeCharts({ nodeName, charts, history, markers }: NodeChartsProps): ReactNode {
  return (
    <Loaded query={history} skeleton={<ChartSkeletons count={4} height={HEIGHT_PX} />}>
      {(data) => {
        const shown = charts.filter((chart) => chart.empty || measuredLines(chart, data).length > 0);
        const csv = (
          <CsvButton
            size="sm"
            what="the charts"
            read={() => ({ filename: `${nodeName}.csv`, text: csvOf(shown, data) })}
          />
        );
        return (
          <ChartGrid>
            {shown.map((chart, place) => (
              <MeasureChart
                key={chart.title}
                chart={chart}
                history={data}
                markers={markers}
                actions={place === Math.min(1, shown.length - 1) && csv}
              />
            ))}
          </ChartGrid>
        );
      }}
    </Loaded>
  );
}

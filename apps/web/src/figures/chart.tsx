"use client";
import type { Series as StoredSeries } from "@cachedeck/api/history/outputs";
import type { FigureName, Figures } from "@cachedeck/core/history/figures";
import { type ReactNode, useMemo } from "react";
import { ChartGrid } from "#ui/chart/chart.tsx";
import type { ChartColor } from "#ui/chart/colors.ts";
import type { Series } from "#ui/chart/series.ts";
import { TimeChart, type TimeChartProps } from "#ui/chart/time-chart.tsx";
import { FIGURES, FigureValue } from "./figures.tsx";
import { endsOf, type History, pointsOf, spreadMarkers } from "./series.ts";

interface Line extends Omit<Series, "points"> {
  read: (figures: Figures) => number | null;
}

function line(name: FigureName, color: ChartColor, style: Series["style"], label = FIGURES[name].label): Line {
  return { name: label, color, style, read: (figures) => figures[name] };
}

function callsThat(share: (hitRatio: number) => number): Line["read"] {
  return ({ callsPerSecond, hitRatio }) => (callsPerSecond === null ? null : callsPerSecond * share(hitRatio ?? 0));
}

const LINES = {
  hitRatio: [line("hitRatio", "cache", "area")],
  p95Ms: [line("p95Ms", "accent", "line", "All calls"), line("backendP95Ms", "neutral", "line", "Misses")],
  cpuMsPerCall: [
    line("cpuMsPerCall", "accent", "area", "Per call"),
    line("cpuMsPerExecution", "neutral", "line", "Per miss"),
  ],
  callsPerSecond: [
    { name: "Database", color: "database", style: "stack", read: callsThat((hitRatio) => 1 - hitRatio) },
    { name: "Cache", color: "cache", style: "stack", read: callsThat((hitRatio) => hitRatio) },
  ],
  cpuCores: [line("cpuCores", "database", "stack", "Used"), line("cpuSavedCores", "cache", "stack", "Saved")],
} satisfies Partial<Record<FigureName, Line[]>>;

type ChartedFigure = keyof typeof LINES;

/** The four that say how a query, or a whole cluster, is doing. */
export const MAIN_FIGURES = ["hitRatio", "p95Ms", "cpuMsPerCall", "callsPerSecond"] as const;

export interface Earlier {
  name: string;
  series: StoredSeries;
  shiftMs: number;
}

interface Shared extends Pick<TimeChartProps, "height" | "markers" | "actions" | "onZoom"> {
  history: History;
  earlier?: Earlier | null;
}

function FigureChart({
  figure,
  history,
  earlier,
  markers = [],
  ...chart
}: Shared & { figure: ChartedFigure }): ReactNode {
  const series = useMemo((): Series[] => {
    const lines: Series[] = LINES[figure].map(({ read, ...look }) => ({ ...look, points: pointsOf(history, read) }));
    if (!earlier) return lines;
    const points = pointsOf(earlier.series, (figures) => figures[figure], earlier.shiftMs).filter(
      ([atMs]) => atMs >= endsOf(history).fromMs,
    );
    const name = points.some(([, value]) => value !== null) ? earlier.name : `${earlier.name}: no data`;
    const [main] = lines;
    const color = main && main.style !== "stack" ? main.color : "neutral";
    // The earlier period takes the place of the grey line for misses.
    return [...lines.filter(({ color }) => color !== "neutral"), { name, color, style: "dashed", points }];
  }, [figure, history, earlier]);
  const { label, format } = FIGURES[figure];
  return (
    <TimeChart
      title={label}
      summary={<FigureValue of={history.total} name={figure} />}
      series={series}
      format={format}
      max={figure === "hitRatio" ? 1 : undefined}
      empty={history.total.notes[figure]?.message}
      markers={[...markers, ...spreadMarkers(history)]}
      {...endsOf(history)}
      {...chart}
    />
  );
}

/** One chart for each figure. `actions` go on the last. */
export function FigureCharts({
  figures,
  actions,
  ...shared
}: Shared & { figures: readonly ChartedFigure[] }): ReactNode {
  return (
    <ChartGrid>
      {figures.map((figure) => (
        <FigureChart key={figure} figure={figure} actions={figure === figures.at(-1) && actions} {...shared} />
      ))}
    </ChartGrid>
  );
}

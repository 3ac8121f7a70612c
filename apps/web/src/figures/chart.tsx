"use client";
import type { Series as StoredSeries } from "@cachedeck/api/history/outputs";
import type { FigureName, Figures } from "@cachedeck/core/history/figures";
import { type ReactNode, useMemo } from "react";
import type { ChartColor } from "#ui/chart/colors.ts";
import type { Series } from "#ui/chart/option.ts";
import type { Marker } from "#ui/chart/overlay.tsx";
import { TimeChart } from "#ui/chart/time-chart.tsx";
import { Skeleton } from "#ui/states.tsx";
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

interface FigureChartProps {
  figure: ChartedFigure;
  history: History;
  earlier?: Earlier | null;
  markers?: Marker[];
  height?: number;
  actions?: ReactNode;
  onZoom?: (fromMs: number, toMs: number) => void;
}

export function FigureChart({ figure, history, earlier, markers = [], ...chart }: FigureChartProps): ReactNode {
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

export function ChartGrid({ children }: { children: ReactNode }): ReactNode {
  return <div className="grid gap-3 md:grid-cols-2 md:*:last:odd:col-span-2">{children}</div>;
}

/** Holds the place of a chart of that height, with its frame. */
export function ChartSkeleton({ height }: { height: number }): ReactNode {
  return (
    <div className="card flex flex-col gap-3 px-4 py-4" style={{ height: height + 46 }}>
      <Skeleton className="h-3 w-24" />
      <Skeleton className="flex-1 opacity-50" />
    </div>
  );
}

"use client";
import type { Comparison, SavedComparison } from "@cachedeck/api/history/outputs";
import { FIGURE_HEADER, figureCells, filenameOf } from "@cachedeck/api/history/sheets";
import { toCsv } from "@cachedeck/core/history/csv";
import { type ReactNode, useMemo } from "react";
import { FigureCharts, MAIN_FIGURES } from "#figures/chart.tsx";
import { CsvButton } from "#figures/csv.tsx";
import { endsOf } from "#figures/series.ts";
import { ChartSkeletons } from "#ui/chart/chart.tsx";
import type { Marker } from "#ui/chart/series.ts";
import { Section } from "#ui/page.tsx";

const HEIGHT_PX = 140;

type BothSeries = SavedComparison["series"];

function csvOf(series: BothSeries): string {
  const rows = (["before", "after"] as const).flatMap((period) =>
    series[period].points.map((point) => [period, point.at, ...figureCells(point)]),
  );
  return toCsv(["period", "at", ...FIGURE_HEADER], rows);
}

interface ComparedChartsProps {
  comparison: Comparison;
  series: BothSeries;
  markers?: Marker[];
}

export function ComparedCharts({ comparison, series, markers }: ComparedChartsProps): ReactNode {
  const { before, after } = series;
  const history = useMemo(() => ({ ...after, total: comparison.after }), [after, comparison]);
  const earlier = useMemo(
    () => ({ name: "Before", series: before, shiftMs: endsOf(after).toMs - endsOf(before).toMs }),
    [before, after],
  );
  const csv = (
    <CsvButton
      size="sm"
      what="the charts"
      read={() => ({
        filename: filenameOf(`${comparison.cluster}-charts`, { from: before.from, to: after.to }),
        text: csvOf(series),
      })}
    />
  );
  return (
    <Section
      title="Over time"
      description="The earlier period is dashed, with its end moved onto the later one's."
      actions={csv}
    >
      <FigureCharts figures={MAIN_FIGURES} history={history} earlier={earlier} markers={markers} height={HEIGHT_PX} />
    </Section>
  );
}

export function ComparedChartsSkeleton(): ReactNode {
  return (
    <div className="pt-13.5">
      <ChartSkeletons count={MAIN_FIGURES.length} height={HEIGHT_PX} />
    </div>
  );
}

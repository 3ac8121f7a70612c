"use client";
import type { RunDetail } from "@cachedeck/api/runs/outputs";
import { concurrencyCurves } from "@cachedeck/core/runs/curves";
import { RUN_FIGURES } from "@cachedeck/core/runs/figures";
import type { Interval } from "@cachedeck/core/runs/run";
import { formatDuration } from "@cachedeck/core/time/duration";
import { sort } from "d3-array";
import type { ReactNode } from "react";
import { timeTicks } from "#time/ticks.ts";
import { BarChart } from "#ui/chart/bar-chart.tsx";
import { Chart, ChartGrid } from "#ui/chart/chart.tsx";
import type { Point, Series } from "#ui/chart/series.ts";
import { plural } from "#ui/format.ts";
import { formatOf } from "./figures.ts";

const LINE_FIGURES = [
  { name: "qps", title: "Throughput" },
  { name: "p95Ms", title: "p95" },
] as const;
const BAR_FIGURES = ["elapsedS", "qps", "p95Ms", "cpuMsPerQuery", "ipc", "pagesReadPerQuery"] as const;
const LOOKS = (["line", "dashed"] as const).flatMap((style) =>
  (["accent", "cache", "neutral", "database"] as const).map((color) => ({ style, color })),
);
const TICKS = 5;
const HEIGHT_PX = 190;
/** The clock's own ticks are too far apart for a run this short. */
const SHORT_MS = 10_000;

function seriesOf(lines: { name: string; points: Point[] }[]): Series[] {
  return LOOKS.flatMap((look, at) => (lines[at] ? [{ ...look, ...lines[at] }] : []));
}

function intervalsOf({ report, observed }: RunDetail): Interval[] {
  return report.sysbench?.intervals.length ? report.sysbench.intervals : (observed?.intervals ?? []);
}

function OverTime({ runs }: { runs: RunDetail[] }): ReactNode {
  const timed = runs.filter((run) => intervalsOf(run).length > 1);
  const stops = sort(new Set(timed.flatMap(intervalsOf).map(({ atS }) => atS * 1000)));
  const toMs = stops.at(-1);
  if (!toMs) return null;
  const { ticks } = toMs > SHORT_MS ? timeTicks(0, toMs, TICKS, "UTC") : { ticks: [2000, 4000, 6000, 8000] };
  const axis = {
    from: 0,
    to: toMs,
    ticks: ticks.filter((ms) => ms > 0 && ms < toMs * 0.96),
    formatTick: (ms: number): string => formatDuration(Math.round(ms)),
  };
  return LINE_FIGURES.map(({ name, title }) => (
    <Chart
      key={name}
      title={`${title} over time`}
      label={`${title} over time`}
      scale="run"
      stops={stops}
      height={HEIGHT_PX}
      series={seriesOf(
        timed.map((run) => ({ name: run.name, points: intervalsOf(run).map((each) => [each.atS * 1000, each[name]]) })),
      )}
      axes={{ ...axis, format: formatOf(name) }}
      describeX={(ms) => `${axis.formatTick(ms)} into the run`}
    />
  ));
}

/** Thread counts are spaced evenly, since they usually double. */
function AgainstThreads({ runs }: { runs: RunDetail[] }): ReactNode {
  const curves = concurrencyCurves(runs);
  const counts = sort(new Set(curves.flatMap(({ points }) => points.map(({ threads }) => threads))));
  if (counts.length === 0) return null;
  const ticks = counts.map((_, at) => at).filter((at) => at % Math.ceil(counts.length / 12) === 0);
  const axis = { from: -0.25, to: counts.length - 0.75, ticks, formatTick: (at: number): string => String(counts[at]) };
  return LINE_FIGURES.map(({ name, title }) => (
    <Chart
      key={name}
      title={`${title} by threads`}
      label={`${title} by threads`}
      scale="threads"
      stops={[...counts.keys()]}
      height={HEIGHT_PX}
      series={seriesOf(
        curves.map((curve) => ({
          ...curve,
          points: curve.points.map((each) => [counts.indexOf(each.threads), each[name]]),
        })),
      )}
      axes={{ ...axis, format: formatOf(name) }}
      describeX={(at) => plural(counts[at] ?? 0, "thread")}
    />
  ));
}

export function RunCharts({ runs }: { runs: RunDetail[] }): ReactNode {
  // A load of fixed length takes the same time in every run.
  const bars = BAR_FIGURES.filter(
    (name) =>
      runs.filter(({ figures }) => figures[name] !== null).length > 1 &&
      (name !== "elapsedS" || runs.some(({ figures }) => figures.qps === null)),
  );
  const shown = runs.map((run) =>
    runs.filter(({ name }) => name === run.name).length > 1 ? { ...run, name: `${run.name} #${run.id}` } : run,
  );
  return (
    <>
      <ChartGrid>
        <OverTime runs={shown} />
        <AgainstThreads runs={shown} />
      </ChartGrid>
      {runs.length > LOOKS.length && (
        <p className="text-xs text-faint">A line chart draws its first {LOOKS.length} series.</p>
      )}
      {bars.length > 0 && (
        <div className="card grid gap-x-10 gap-y-5 px-4 py-3 md:grid-cols-[repeat(auto-fit,minmax(22rem,1fr))]">
          {bars.map((name) => (
            <BarChart
              key={name}
              title={RUN_FIGURES[name].title}
              format={formatOf(name)}
              bars={shown.map((run) => ({ label: run.name, value: run.figures[name] }))}
            />
          ))}
        </div>
      )}
    </>
  );
}

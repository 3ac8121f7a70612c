"use client";
import type { Period } from "@cachedeck/core/history/period";
import type { ReactNode } from "react";
import { formatDateTime, zoneName } from "#time/format.ts";
import { timeTicks } from "#time/ticks.ts";
import { useTimeZone } from "#time/zone.tsx";
import { Chart, type ChartProps } from "./chart.tsx";
import type { Axes } from "./plot.tsx";

const TICKS = 7;
/** As shares of the axis. A label before the first would run into the zone's name, and one after the last be cut off. */
const LABELLED = { from: 0.07, to: 0.97 };

export type TimeChartProps = Period &
  Pick<Axes, "format" | "max"> &
  Omit<ChartProps, "label" | "axes" | "scale" | "stops" | "describeX" | "unit">;

/** A chart whose x is the clock, in milliseconds. */
export function TimeChart({ fromMs, toMs, format, max, empty, ...chart }: TimeChartProps): ReactNode {
  const { timeZone } = useTimeZone();
  const { ticks, label } = timeTicks(fromMs, toMs, TICKS, timeZone);
  const atShare = (share: number): number => fromMs + share * (toMs - fromMs);
  const labelled = ticks.filter((ms) => ms > atShare(LABELLED.from) && ms < atShare(LABELLED.to));
  return (
    <Chart
      {...chart}
      label={`${chart.title} over time`}
      axes={{ from: fromMs, to: toMs, ticks: labelled, formatTick: label, format, max }}
      scale="clock"
      stops={chart.series[0]?.points.map(([ms]) => ms) ?? []}
      describeX={(ms) => `${formatDateTime(ms, timeZone)} ${zoneName(ms, timeZone)}`}
      unit={zoneName(toMs, timeZone)}
      empty={empty ?? "Nothing was measured in this range."}
    />
  );
}

import { DateTime, IANAZone } from "luxon";
import { DAY_MS, HOUR_MS, MINUTE_MS, SECOND_MS } from "../time/units.ts";
import { lengthOf, type Period } from "./period.ts";
import { type Horizons, resolutionAt, snapOutward } from "./plan.ts";
import { ceilTo, floorTo, TIERS } from "./tiers.ts";

const STEPS_MS = [
  ...[5, 10, 15, 30].map((seconds) => seconds * SECOND_MS),
  ...[1, 2, 5, 10, 30].map((minutes) => minutes * MINUTE_MS),
  ...[1, 3, 6].map((hours) => hours * HOUR_MS),
  DAY_MS,
];
const WEEK_MS = 7 * DAY_MS;
const USUAL_POINTS = 250;
/** A step that was asked for is kept unless it makes more points than this. */
const MOST_POINTS = 2000;
const SPARKLINE_POINTS = 61;

export interface Steps {
  /** Nominal: a local day has 23 to 25 hours, and the range may cut the first and last window short. */
  stepMs: number;
  windows: Period[];
}

export interface StepWish {
  /** The shortest step wanted. Without it, the range is cut into about 250 windows at most. */
  stepMs?: number | undefined;
  /** The IANA zone whose midnights start the days. */
  timeZone?: string | undefined;
}

export function isTimeZone(name: string): boolean {
  return IANAZone.isValidZone(name);
}

function evenEdges({ fromMs, toMs }: Period, stepMs: number): number[] {
  const edges: number[] = [];
  for (let atMs = ceilTo(fromMs, stepMs); atMs < toMs; atMs += stepMs) edges.push(atMs);
  return edges;
}

function calendarEdges({ fromMs, toMs }: Period, unit: "day" | "week", zone: string): number[] {
  const edges: number[] = [];
  let start = DateTime.fromMillis(fromMs, { zone }).startOf(unit);
  while (start.toMillis() < toMs) {
    edges.push(start.toMillis());
    // Where the clocks change at midnight a day starts at 01:00, which the next day must not inherit.
    const next = start.plus({ [unit]: 1 });
    start = next.hour === 0 ? next : next.startOf(unit);
  }
  return edges;
}

/** Moves each edge to the nearest that is still kept. */
function cutAt(horizons: Horizons, range: Period, edges: readonly number[]): Period[] {
  const windows: Period[] = [];
  let fromMs = range.fromMs;
  for (const edgeMs of edges) {
    const resolutionMs = resolutionAt(horizons, edgeMs);
    const toMs = floorTo(edgeMs + resolutionMs / 2, resolutionMs);
    if (toMs <= fromMs || toMs >= range.toMs) continue;
    windows.push({ fromMs, toMs });
    fromMs = toMs;
  }
  return [...windows, { fromMs, toMs: range.toMs }];
}

/** Cuts a range into the points of a chart, no finer than the cluster is polled or than what is kept of its start. */
export function chartWindows(horizons: Horizons, asked: Period, pollMs: number, wish: StepWish): Steps {
  const range = snapOutward(horizons, asked);
  const resolutionMs = resolutionAt(horizons, range.fromMs);
  const shortestMs = wish.stepMs
    ? Math.max(wish.stepMs, lengthOf(range) / MOST_POINTS)
    : Math.max(0.9 * pollMs, lengthOf(range) / USUAL_POINTS);
  const stepMs = STEPS_MS.find((candidate) => candidate >= shortestMs && candidate % resolutionMs === 0) ?? WEEK_MS;
  const edges =
    stepMs < DAY_MS
      ? evenEdges(range, stepMs)
      : calendarEdges(range, stepMs === DAY_MS ? "day" : "week", wish.timeZone ?? "UTC");
  return { stepMs, windows: cutAt(horizons, range, edges) };
}

/** Cuts a snapped range at the edges of one tier, so that most windows are a single bucket. */
export function sparklineWindows(horizons: Horizons, range: Period): Steps {
  const shortestMs = Math.max(resolutionAt(horizons, range.fromMs), lengthOf(range) / SPARKLINE_POINTS);
  const stepMs = TIERS.find((tier) => tier.stepMs >= shortestMs)?.stepMs ?? shortestMs;
  return { stepMs, windows: cutAt(horizons, range, evenEdges(range, stepMs)) };
}

/** ISO 8601 with the zone's offset at that moment, so that the hour that repeats in autumn stays apart. */
export function localTime(ms: number, zone: string): string {
  return DateTime.fromMillis(ms, { zone }).toFormat("yyyy-MM-dd'T'HH:mm:ssZZ");
}

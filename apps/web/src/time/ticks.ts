import { DAY_MS, HOUR_MS, MINUTE_MS } from "@cachedeck/core/time/units";
import { formatClock, formatDay, formatMonth } from "./format.ts";
import { fromWallClock, toWallClock } from "./wall-clock.ts";

const MONTH_MS = 30.44 * DAY_MS;

const STEPS_MS = [
  ...[5, 10, 15, 30].map((seconds) => seconds * 1000),
  ...[1, 2, 5, 10, 15, 30].map((minutes) => minutes * MINUTE_MS),
  ...[1, 2, 3, 6, 12].map((hours) => hours * HOUR_MS),
  ...[1, 2, 4, 7, 14].map((days) => days * DAY_MS),
];

interface Ticks {
  ticks: number[];
  label: (ms: number) => string;
}

/** At most about `count` instants that are round on the zone's clocks. */
export function timeTicks(fromMs: number, toMs: number, count: number, timeZone: string): Ticks {
  const leastMs = (toMs - fromMs) / Math.max(2, count);
  const stepMs = STEPS_MS.find((step) => step >= leastMs);
  const start = toWallClock(fromMs, timeZone);
  const collect = (tickAt: (index: number) => number): number[] => {
    const ticks = new Set<number>();
    for (let index = 0; tickAt(index) <= toMs; index++) ticks.add(tickAt(index));
    return [...ticks].filter((ms) => ms >= fromMs);
  };

  if (stepMs === undefined) {
    const months = [1, 2, 3, 6].find((step) => step * MONTH_MS >= leastMs) ?? 12 * Math.ceil(leastMs / MONTH_MS / 12);
    const ticks = collect((index) => fromWallClock(Date.UTC(start.getUTCFullYear(), index * months), timeZone));
    return { ticks, label: (ms) => formatMonth(ms, timeZone) };
  }

  const pastRoundMs = start.getTime() % stepMs;
  // Short steps follow elapsed time, so an hour that the clocks repeat gets its ticks twice. Long ones follow the clocks.
  const ticks = collect((index) =>
    stepMs <= HOUR_MS
      ? fromMs - pastRoundMs + index * stepMs
      : fromWallClock(start.getTime() - pastRoundMs + index * stepMs, timeZone),
  );
  const isDay = (ms: number): boolean => stepMs >= DAY_MS || toWallClock(ms, timeZone).getTime() % DAY_MS === 0;
  return {
    ticks,
    label: (ms) => (isDay(ms) ? formatDay(ms, timeZone) : formatClock(ms, timeZone, stepMs < MINUTE_MS)),
  };
}

import type { Period } from "@cachedeck/core/history/period";
import { parseDuration } from "@cachedeck/core/time/duration";
import { DAY_MS } from "@cachedeck/core/time/units";
import type { Range } from "#time/range.ts";
import { fromWallClock, toWallClock } from "#time/wall-clock.ts";

/**
 * How far before `atMs` the instant `back` ("1d", "90m") earlier lies, or `null` if that is no duration.
 * Whole days keep the time on the clock, so across a daylight-saving change they are an hour shorter or longer.
 */
export function shiftOf(back: string, atMs: number, timeZone: string): number | null {
  try {
    const ms = parseDuration(back);
    if (ms === 0) return null;
    return ms % DAY_MS === 0 ? atMs - fromWallClock(toWallClock(atMs, timeZone).getTime() - ms, timeZone) : ms;
  } catch {
    return null;
  }
}

export function shifted({ fromMs, toMs }: Period, shiftMs: number): Range {
  return { from: new Date(fromMs - shiftMs).toISOString(), to: new Date(toMs - shiftMs).toISOString() };
}

export function nameOfShift(back: string): string {
  return (
    new Map([
      ["1d", "Yesterday"],
      ["7d", "Last week"],
    ]).get(back) ?? `${back} earlier`
  );
}

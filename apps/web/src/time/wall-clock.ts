import { DAY_MS } from "@cachedeck/core/time/units";

const offsetFormats = new Map<string, Intl.DateTimeFormat>();

/** How far the zone's clocks are ahead of UTC at that instant. */
export function offsetMs(ms: number, timeZone: string): number {
  const format =
    offsetFormats.get(timeZone) ?? new Intl.DateTimeFormat("en-US", { timeZone, timeZoneName: "longOffset" });
  offsetFormats.set(timeZone, format);
  const [, sign, hours = 0, minutes = 0] = /GMT([+-])(\d+):(\d+)/.exec(format.format(ms)) ?? [];
  return (sign === "-" ? -1 : 1) * (Number(hours) * 60 + Number(minutes)) * 60_000;
}

/** A date whose UTC fields read as the zone's clocks do at that instant. */
export function toWallClock(ms: number, timeZone: string): Date {
  return new Date(ms + offsetMs(ms, timeZone));
}

/** The reverse. A time that the clocks show twice means the first; one that they skip moves forward. */
export function fromWallClock(wallMs: number, timeZone: string): number {
  const before = wallMs - offsetMs(wallMs - DAY_MS, timeZone);
  const after = wallMs - offsetMs(wallMs + DAY_MS, timeZone);
  return [before, after].find((ms) => toWallClock(ms, timeZone).getTime() === wallMs) ?? before;
}

export function isTimeZone(name: string): boolean {
  try {
    return Boolean(new Intl.DateTimeFormat("en-US", { timeZone: name }));
  } catch {
    return false;
  }
}

import { offsetMs, toWallClock } from "./wall-clock.ts";

// Written out here because server and browser word Intl dates differently, which breaks hydration.
const MONTHS = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];

/** "14:05", or "14:05:30". */
export function formatClock(ms: number, timeZone: string, seconds = false): string {
  return toWallClock(ms, timeZone)
    .toISOString()
    .slice(11, seconds ? 19 : 16);
}

/** "Mar 2027". */
export function formatMonth(ms: number, timeZone: string): string {
  const wall = toWallClock(ms, timeZone);
  return `${MONTHS[wall.getUTCMonth()]} ${wall.getUTCFullYear()}`;
}

/** "7 Mar". */
export function formatDay(ms: number, timeZone: string): string {
  const wall = toWallClock(ms, timeZone);
  return `${wall.getUTCDate()} ${MONTHS[wall.getUTCMonth()]}`;
}

/** "7 Mar 2027". */
export function formatDate(ms: number, timeZone: string): string {
  return `${toWallClock(ms, timeZone).getUTCDate()} ${formatMonth(ms, timeZone)}`;
}

/** "7 Mar 2027, 14:05:30". */
export function formatDateTime(ms: number, timeZone: string): string {
  return `${formatDate(ms, timeZone)}, ${formatClock(ms, timeZone, true)}`;
}

/** "7 Mar, 14:05 – 15:00", with as much as tells the two ends apart. */
export function formatPeriod(fromMs: number, toMs: number, timeZone: string): string {
  const [fromDate, toDate] = [formatDate(fromMs, timeZone), formatDate(toMs, timeZone)];
  if (toMs - fromMs > 7 * 86_400_000) return `${fromDate} – ${toDate}`;
  const clock = (ms: number): string => formatClock(ms, timeZone, toMs - fromMs < 600_000);
  const toDay = fromDate === toDate ? "" : `${formatDay(toMs, timeZone)}, `;
  return `${formatDay(fromMs, timeZone)}, ${clock(fromMs)} – ${toDay}${clock(toMs)}`;
}

/** "UTC", "UTC+5:30". */
export function zoneName(ms: number, timeZone: string): string {
  const offset = offsetMs(ms, timeZone) / 60_000;
  if (offset === 0) return "UTC";
  const minutes = Math.abs(offset) % 60;
  return `UTC${offset < 0 ? "−" : "+"}${Math.floor(Math.abs(offset) / 60)}${minutes ? `:${minutes}` : ""}`;
}

const AGES: [sizeMs: number, unit: string][] = [
  [86_400_000, "d"],
  [3_600_000, "h"],
  [60_000, "min"],
  [1000, "s"],
];

/** "5 min ago", "in 2 h". */
export function formatAgo(ms: number, nowMs: number): string {
  const distance = Math.abs(nowMs - ms);
  const age = AGES.find(([sizeMs]) => distance >= sizeMs);
  if (!age || distance < 10_000) return "just now";
  const text = `${Math.round(distance / age[0])} ${age[1]}`;
  return ms < nowMs ? `${text} ago` : `in ${text}`;
}

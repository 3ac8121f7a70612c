import { DAY_MS, HOUR_MS, MINUTE_MS, SECOND_MS } from "./units.ts";

const UNIT_MS = new Map(
  Object.entries({
    "ms msec msecs milli millis millisecond milliseconds": 1,
    "s sec secs second seconds": SECOND_MS,
    "m min mins minute minutes": MINUTE_MS,
    "h hr hrs hour hours": HOUR_MS,
    "d day days": DAY_MS,
    "w wk wks week weeks": 7 * DAY_MS,
    "mo month months": 30 * DAY_MS,
    "y yr yrs year years": 365 * DAY_MS,
  }).flatMap(([names, ms]) => names.split(" ").map((name) => [name, ms] as const)),
);
const SHOWN_UNITS = Object.entries({ d: DAY_MS, h: HOUR_MS, m: MINUTE_MS, s: SECOND_MS, ms: 1 });

const MAX_TEXT_LENGTH = 64;
const MAX_MS = 100 * 365 * DAY_MS;
const PART = /(\d+(?:\.\d+)?|\.\d+)\s*([a-z]+)(?:\s*,\s*|\s+and\s+|\s*)/gy;
export const EXAMPLES = "such as 500ms, 30s, 5 min or 1.5h";

/** Milliseconds in "30s", "5 min", "1.5h" or "1h 30m". Throws an error worded for the person who typed it. */
export function parseDuration(text: string): number {
  if (text.length > MAX_TEXT_LENGTH) throw new Error(`That is too long for a duration. Write one ${EXAMPLES}.`);
  const typed = text.trim();
  if (/^[\d.]+$/.test(typed)) throw new Error(`"${typed}" needs a unit, as in ${typed}s or ${typed}ms.`);
  if (typed.startsWith("-")) throw new Error("A duration cannot be negative.");

  const parts = [...typed.toLowerCase().matchAll(PART)];
  const consumed = parts.reduce((length, [part]) => length + part.length, 0);
  if (parts.length === 0 || consumed !== typed.length) {
    throw new Error(`"${typed}" is not a duration. Write one ${EXAMPLES}.`);
  }
  let totalMs = 0;
  for (const [, amount, unit = ""] of parts) {
    const unitMs = UNIT_MS.get(unit);
    if (unitMs === undefined) throw new Error(`"${unit}" is not a unit of time. Use ms, s, m, h, d, w, mo or y.`);
    totalMs += Number(amount) * unitMs;
  }
  if (totalMs > MAX_MS) throw new Error(`"${typed}" is longer than 100 years.`);
  if (totalMs > 0 && totalMs < 1) throw new Error(`"${typed}" is shorter than a millisecond.`);
  return Math.round(totalMs);
}

/** Exact to the millisecond, in a form that `parseDuration` reads back: "5s", "1.5s", "1h 30m". */
export function formatDuration(ms: number): string {
  let rest = Math.round(ms);
  if (rest >= SECOND_MS && rest < MINUTE_MS) return `${rest / SECOND_MS}s`;
  const parts: string[] = [];
  for (const [unit, unitMs] of SHOWN_UNITS) {
    if (rest >= unitMs) parts.push(`${Math.floor(rest / unitMs)}${unit}`);
    rest %= unitMs;
  }
  return parts.join(" ") || "0s";
}

import { formatDuration } from "../time/duration.ts";

/** To the second, and from an hour up to the minute. */
export function lasted(ms: number): string {
  const unitMs = ms < 3_600_000 ? 1000 : 60_000;
  return formatDuration(Math.round(ms / unitMs) * unitMs);
}

export function percent(ratio: number): string {
  const points = ratio * 100;
  return `${points > 99 && points < 100 ? Math.floor(points * 10) / 10 : Math.round(points)}%`;
}

export function amount(value: number, digits = 3): string {
  return value.toLocaleString("en-US", { maximumSignificantDigits: digits });
}

export function count(number: number, noun: string): string {
  return `${number} ${noun}${number === 1 ? "" : "s"}`;
}

export function instant(ms: number): string {
  return `${new Date(ms).toISOString().slice(0, 19).replace("T", " ")} UTC`;
}

/** On one line, and no longer than `length`. */
export function clip(text: string, length: number): string {
  const characters = [...text.replace(/[\s\p{Cc}]+/gu, " ").trim()];
  return characters.length > length ? `${characters.slice(0, length - 1).join("")}…` : characters.join("");
}

import { formatDuration } from "./time/duration.ts";
import { MINUTE_MS, SECOND_MS } from "./time/units.ts";

export function amount(value: number, digits = 3): string {
  return value.toLocaleString("en-US", { maximumSignificantDigits: digits });
}

export function whole(value: number): string {
  return Math.round(value).toLocaleString("en-US");
}

export function plural(count: number, noun: string): string {
  return `${whole(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** Only all of something reads as 100%. */
export function percent(share: number): string {
  const points = share * 100;
  return `${points > 99 && points < 100 ? Math.floor(points * 10) / 10 : Math.round(points)}%`;
}

export function size(bytes: number): string {
  const [unit, name] = bytes < 2 ** 20 ? [2 ** 10, "kB"] : [2 ** 20, "MB"];
  return `${amount(bytes / unit)} ${name}`;
}

export function cores(value: number): string {
  return `${amount(value, 2)} cores`;
}

/** A measured time, without digits that mean nothing. */
export function roughly(ms: number): string {
  const unitMs = ms < SECOND_MS ? 1 : ms < 2 * MINUTE_MS ? SECOND_MS : MINUTE_MS;
  return formatDuration(Math.round(ms / unitMs) * unitMs);
}

export function instant(ms: number): string {
  return `${new Date(ms).toISOString().slice(0, 19).replace("T", " ")} UTC`;
}

/** On one line, and no longer than `length`. */
export function clip(text: string, length: number): string {
  const characters = [...text.replace(/[\s\p{Cc}]+/gu, " ").trim()];
  return characters.length > length ? `${characters.slice(0, length - 1).join("")}…` : characters.join("");
}

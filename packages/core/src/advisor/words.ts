import { formatDuration } from "../time/duration.ts";

export function percent(share: number): string {
  return `${Math.round(share * 100)}%`;
}

export function count(value: number): string {
  return Math.round(value).toLocaleString("en-US");
}

export function size(bytes: number): string {
  const [unit, name] = bytes < 2 ** 20 ? [2 ** 10, "kB"] : [2 ** 20, "MB"];
  return `${Number((bytes / unit).toPrecision(3))} ${name}`;
}

export function cores(value: number): string {
  return `${Number(value.toPrecision(2))} cores`;
}

/** A measured time, without digits that mean nothing. */
export function roughly(ms: number): string {
  const unitMs = ms < 1000 ? 1 : ms < 120_000 ? 1000 : 60_000;
  return formatDuration(Math.round(ms / unitMs) * unitMs);
}

import { DAY_MS, HOUR_MS } from "../time/units.ts";
import type { Period } from "./period.ts";
import { tierAt } from "./tiers.ts";

export interface Partition extends Period {
  level: number;
}

/** Whatever the budget, a partition stays this long after its end, by when it has been rolled up. */
const SHORTEST_KEEP_MS = HOUR_MS / 2;

export function expiredUntil(level: number, nowMs: number): number {
  return nowMs - tierAt(level).keepMs;
}

/**
 * The partition to drop when history is over its budget: the one furthest through its tier's retention, which shortens
 * every tier alike. Days are never dropped early, so a small budget costs detail and no totals.
 */
export function nextToShed(partitions: readonly Partition[], nowMs: number): Partition | undefined {
  const spent = ({ level, toMs }: Partition): number => (nowMs - toMs) / tierAt(level).keepMs;
  return partitions
    .filter(({ level, toMs }) => tierAt(level).stepMs < DAY_MS && toMs <= nowMs - SHORTEST_KEEP_MS)
    .toSorted((a, b) => spent(b) - spent(a))[0];
}

import type { Poll } from "@cachedeck/core/fleet/poll";
import { DAY_MS } from "@cachedeck/core/time/units";
import { unreadableAnswer } from "@cachedeck/engines/wire/failures";

const LARGEST_COUNTER = 2 ** 64;

function isSound(row: object): boolean {
  for (const name in row) {
    const value: unknown = row[name as keyof object];
    if (
      typeof value === "number"
        ? !(Math.abs(value) <= LARGEST_COUNTER)
        : typeof value === "string" && value.includes("\0")
    )
      return false;
  }
  return true;
}

/** A round's polls are stored together, so one that the store would refuse must fail alone, before it joins them. */
export function requireSound({ deltas, texts, counters, gauges, minIntervalMs }: Poll<{ digest: string }>): void {
  const variants = [...deltas, ...texts];
  const sound =
    minIntervalMs < DAY_MS &&
    isSound(counters) &&
    isSound(gauges) &&
    variants.every((variant) => typeof variant.digest === "string" && isSound(variant));
  if (!sound) throw unreadableAnswer();
}

import type { Period } from "@cachedeck/core/history/period";
import { parseInstant } from "@cachedeck/core/time/instant";
import type { Range } from "./range.ts";

/** `null` when the address holds something that is not a range. The API words the complaint. */
export function resolveRange({ from, to }: Range, nowMs: number): Period | null {
  try {
    return { fromMs: parseInstant(from, nowMs), toMs: parseInstant(to, nowMs) };
  } catch {
    return null;
  }
}

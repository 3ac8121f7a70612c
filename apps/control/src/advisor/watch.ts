import type { Pulse } from "@cachedeck/core/advisor/diagnosis/pulse";

/** How far back evidence is taken from, in polls. A cache with no calls for as long has no traffic. */
export const EVIDENCE_POLLS = 12;

/** One cache's calls since it last changed. */
export interface Watch {
  revision: number;
  /** By node. */
  pulses: Map<number, Pulse>;
  sinceMs: number;
  calls: number;
  lastCallMs: number | null;
  diagnosedAtMs: number;
}

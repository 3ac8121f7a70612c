import type { CurvePoint } from "./curve.ts";

/** What caching a query would do, or why that cannot be said. */
export interface Outlook {
  curve: CurvePoint[] | null;
  /** What the curve rests on, or why there is none. */
  basis: string;
  /** More of the same traffic will bring a curve. */
  waiting: boolean;
  /** Present once the curve rests on a cache's misses: the last one that rested on every call, if there was one. */
  earlier?: CurvePoint[] | null;
}

/** An outlook with what turns its shares into load, as stored for each query. */
export interface Forecast extends Outlook {
  atMs: number;
  callsPerSecond: number;
  /** For each execution. */
  cpuUs: number | null;
  timeUs: number | null;
  /** Rows written to the tables that it reads. */
  writesPerSecond: number | null;
}

/** What was expected of a cache when it was made, or last given another TTL. */
export interface KeptForecast {
  ttlMs: number;
  sinceMs: number;
  /** `null` if there was no forecast then. */
  expected: (Pick<CurvePoint, "hitRatio" | "low" | "high"> & { cpuSavedCores: number | null }) | null;
}

export function savedCores({ callsPerSecond }: Forecast, { saved }: CurvePoint, costUs: number | null): number | null {
  return costUs === null ? null : (callsPerSecond * saved * costUs) / 1e6;
}

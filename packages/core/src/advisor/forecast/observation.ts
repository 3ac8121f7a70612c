import type { Period } from "../../history/period.ts";
import type { CurvePoint } from "./curve.ts";
import type { Call, Lifetime } from "./replay.ts";

/** A query's sample, reduced to what decides its hits. */
export interface Observation {
  /** The executions within `spans`, oldest first. `entry` tells apart whatever the cache would and the sample can. */
  calls: readonly Call[];
  entries: number;
  spans: readonly Period[];
  /** Each proxy's share of the calls, where the sample cannot tell the proxies apart. Otherwise `[1]`. */
  shares: readonly number[];
  filter: Filter;
  /** The forecast from before there was a filter, if that still fits the traffic. */
  earlier: readonly CurvePoint[] | null;
}

/** The cache that the executions came through. */
export interface Filter extends Lifetime {
  /** Executions for each call. */
  passed: number;
}

export const NO_FILTER: Filter = { ttlMs: 0, refreshMs: 0, purgeMs: Infinity, passed: 1 };

/** Shares of the calls. */
export interface Outcome {
  misses: number;
  executions: number;
}

export const clamp = (share: number): number => Math.min(1, Math.max(0, share));

import { type CurvePoint, suggestTtl } from "./forecast/curve.ts";
import { type Forecast, savedCores } from "./forecast/forecast.ts";

/** A forecast older than this speaks of traffic that may have gone. */
export const FORECAST_FRESH_MS = 300_000;

export interface Opportunity extends CurvePoint {
  cpuSavedCores: number | null;
  /** Seconds of backend time in each second. */
  timeSavedCores: number | null;
  /** What it ranks by: CPU where that is measured, otherwise time. */
  worth: number;
}

export function valueAt(forecast: Forecast, point: CurvePoint): Opportunity {
  const cpuSavedCores = savedCores(forecast, point, forecast.cpuUs);
  const timeSavedCores = savedCores(forecast, point, forecast.timeUs);
  return { ...point, cpuSavedCores, timeSavedCores, worth: cpuSavedCores ?? timeSavedCores ?? 0 };
}

/** What a cache at the suggested TTL would take off the backends. */
export function opportunityOf(forecast: Forecast | null | undefined, limitMs: number): Opportunity | null {
  const point = forecast?.curve && suggestTtl(forecast.curve, limitMs);
  return point ? valueAt(forecast, point) : null;
}

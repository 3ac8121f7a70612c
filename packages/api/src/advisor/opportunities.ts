import { pointAt } from "@cachedeck/core/advisor/forecast/curve";
import { type Opportunity, opportunityOf, valueAt } from "@cachedeck/core/advisor/ranking";
import { findUncachedForecasts, readAdvisorSettings } from "@cachedeck/db/advisor/stored";
import type { Store } from "@cachedeck/db/store";

/** What a cache would do for each uncached query that has a forecast: at the suggested TTL, or else at the limit. */
export async function readOpportunities(
  { prisma, pool }: Store,
  clusterId: number,
  queryIds?: readonly number[],
): Promise<Map<number, Opportunity>> {
  const [{ stalenessLimitMs }, forecasts] = await Promise.all([
    readAdvisorSettings(prisma, clusterId),
    findUncachedForecasts(pool, clusterId, queryIds),
  ]);
  const opportunities = new Map<number, Opportunity>();
  for (const [queryId, forecast] of forecasts) {
    if (!forecast.curve) continue;
    const suggested = opportunityOf(forecast, stalenessLimitMs);
    opportunities.set(queryId, suggested ?? valueAt(forecast, pointAt(forecast.curve, stalenessLimitMs)));
  }
  return opportunities;
}

/** Queries without one come last in either order, as they were. */
export function sortByOpportunity(
  queryIds: readonly number[],
  opportunities: ReadonlyMap<number, Opportunity>,
  order: "asc" | "desc",
): number[] {
  const worthOf = (queryId: number): number => (opportunities.get(queryId)?.worth ?? 0) * (order === "asc" ? 1 : -1);
  const known = queryIds.filter((queryId) => opportunities.has(queryId)).sort((a, b) => worthOf(a) - worthOf(b));
  return [...known, ...queryIds.filter((queryId) => !opportunities.has(queryId))];
}

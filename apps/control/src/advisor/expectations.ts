import { pointAt } from "@cachedeck/core/advisor/forecast/curve";
import { valueAt } from "@cachedeck/core/advisor/ranking";
import { findAdvice, saveAdvice } from "@cachedeck/db/advisor/stored";
import type { Entities } from "@cachedeck/db/store";
import type { LiveCache } from "./live-cache.ts";

/** Keeps the forecast that each cache was made on, or given its TTL on, to show beside what happened. */
export class Expectations {
  readonly #entities: Entities;
  #revisions = new Map<number, number>();

  constructor(entities: Entities) {
    this.#entities = entities;
  }

  async keep(caches: readonly LiveCache[]): Promise<void> {
    const changed = caches.filter(({ queryId, revision }) => this.#revisions.get(queryId) !== revision);
    if (changed.length === 0) return;
    const advice = await findAdvice(this.#entities, { queryId: { in: changed.map(({ queryId }) => queryId) } });
    for (const cache of changed) {
      const { ttlMs, kind, createdAt, changedAt } = cache;
      const { kept, forecast } = advice.get(cache.queryId) ?? {};
      if (kept?.ttlMs === ttlMs && kept.sinceMs >= createdAt.getTime()) continue;
      const point = forecast?.curve && kind === "ttl" ? valueAt(forecast, pointAt(forecast.curve, ttlMs)) : null;
      const expected = point && {
        hitRatio: point.hitRatio,
        low: point.low,
        high: point.high,
        cpuSavedCores: point.cpuSavedCores,
      };
      await saveAdvice(this.#entities, cache, { kept: { ttlMs, sinceMs: changedAt.getTime(), expected } });
    }
    this.#revisions = new Map(caches.map(({ queryId, revision }) => [queryId, revision]));
  }
}

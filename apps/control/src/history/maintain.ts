import { MINUTE_MS } from "@cachedeck/core/time/units";
import { applyRetention } from "@cachedeck/db/history/retention";
import { rollUp } from "@cachedeck/db/history/roll-up";
import type { Store } from "@cachedeck/db/store";

/** Retention serves all clusters at once, so one of a store's clusters runs it each minute for the others. */
const retentionDueMs = new WeakMap<Store, number>();

/** Safe to run on several replicas at once and to kill at any point. Costs one small read while nothing is due. */
export async function maintainHistory(store: Store, clusterId: number, nowMs: number): Promise<void> {
  await rollUp(store.pool, clusterId, nowMs);
  if (nowMs < (retentionDueMs.get(store) ?? 0)) return;
  retentionDueMs.set(store, nowMs + MINUTE_MS);
  await applyRetention(store.pool, nowMs);
}

import { packBatch } from "@cachedeck/core/history/layout";
import type { Period } from "@cachedeck/core/history/period";
import { bucketsOver } from "@cachedeck/core/history/plan";
import { FINEST_STEP_MS, floorTo, TIERS, tierAt } from "@cachedeck/core/history/tiers";
import { HOUR_MS, MINUTE_MS } from "@cachedeck/core/time/units";
import { addToBucket, COLUMN_NAMES, ensurePartition } from "@cachedeck/db/history/buckets";
import { applyRetention } from "@cachedeck/db/history/retention";
import { rollUp } from "@cachedeck/db/history/roll-up";
import { lockStateForBatch } from "@cachedeck/db/history/state";
import { writeSamples } from "@cachedeck/db/history/write";
import { inTransaction, type Store } from "@cachedeck/db/store";
import type { Random } from "../../shop/random.ts";
import { drawBatch, type GeneratedBatch, type Workload } from "./workload.ts";

/*
 * Drawing 30 days would take longer than the rest of the benchmark. So one pattern (a day, or an hour) is drawn minute
 * by minute in 1970, rolled up by the product's code, and its buckets are copied over the whole period. Neither store
 * compresses across such a distance. The last hours are drawn afresh and written every 5 s as the collector would.
 */
export interface HistoryPlan {
  /** The tier whose step is the pattern's length. */
  patternLevel: number;
  fromMs: number;
  toMs: number;
  /** From when each of the finest tiers is kept. The first is where the copies end and the 5 s batches begin. */
  keptFromMs: number[];
}

export interface Observer {
  onPattern(batch: GeneratedBatch): void;
  onRecent(batch: GeneratedBatch): void;
}

function patternId({ clusterId }: Workload): number {
  return -clusterId;
}

async function writePattern(store: Store, workload: Workload, pattern: Period, draw: Draw): Promise<void> {
  await inTransaction(store.pool, async (sql) => {
    await lockStateForBatch(sql, patternId(workload), pattern);
    for (const bucket of bucketsOver(1, pattern)) {
      const records = packBatch(draw(bucket), MINUTE_MS);
      await addToBucket(sql, patternId(workload), bucket, [{ records, polled: [bucket], grainMs: FINEST_STEP_MS }]);
    }
    await sql.query("UPDATE history.clusters SET complete_until_ms[2] = $2 WHERE cluster_id = $1", [
      patternId(workload),
      pattern.toMs,
    ]);
  });
  await rollUp(store.pool, patternId(workload), pattern.toMs + HOUR_MS / 2);
}

type Draw = (period: Period) => GeneratedBatch;

async function copyPattern(
  { pool }: Store,
  workload: Workload,
  level: number,
  target: Period,
  lengthMs: number,
): Promise<void> {
  const { partitionMs, stepMs } = tierAt(level);
  for (let fromMs = floorTo(target.fromMs, partitionMs); fromMs < target.toMs; fromMs += partitionMs) {
    await ensurePartition(pool, { level, fromMs, toMs: fromMs + stepMs });
  }
  const source = "WHERE cluster_id = $2 AND tier = $3 AND start_ms + $4 >= $5 AND start_ms + $4 < $6";
  const columns = Object.values(COLUMN_NAMES).join(", ");
  for (let shiftMs = floorTo(target.fromMs, lengthMs); shiftMs < target.toMs; shiftMs += lengthMs) {
    const values = [workload.clusterId, patternId(workload), level, shiftMs, target.fromMs, target.toMs];
    await Promise.all([
      pool.query(
        `INSERT INTO history.buckets (cluster_id, tier, layout, start_ms, grain_ms, polled, ${columns})
         SELECT $1, tier, layout, start_ms + $4, grain_ms, ARRAY[polled[1] + $4, polled[2] + $4], ${columns}
         FROM history.buckets ${source} ORDER BY start_ms`,
        values,
      ),
      pool.query(
        `INSERT INTO history.pages SELECT $1, tier, kind, start_ms + $4, last_key, keys, starts, records
         FROM history.pages ${source} ORDER BY start_ms, kind, last_key`,
        values,
      ),
    ]);
  }
}

async function writeCopies(store: Store, workload: Workload, plan: HistoryPlan, draw: Draw): Promise<void> {
  const { patternLevel, fromMs, keptFromMs } = plan;
  const [copiedUntilMs = 0] = keptFromMs;
  const lengthMs = tierAt(patternLevel).stepMs;
  await writePattern(store, workload, { fromMs: 0, toMs: lengthMs }, draw);
  const completeUntilMs = TIERS.map(({ level, stepMs }) =>
    floorTo(level <= patternLevel ? copiedUntilMs : fromMs, stepMs),
  );
  for (const { level } of TIERS.slice(1, patternLevel + 1)) {
    const target = { fromMs: Math.max(fromMs, keptFromMs[level] ?? 0), toMs: completeUntilMs[level] ?? 0 };
    await copyPattern(store, workload, level, target, lengthMs);
  }
  await store.pool.query("DELETE FROM history.clusters WHERE cluster_id = $1", [patternId(workload)]);
  await store.pool.query("INSERT INTO history.clusters VALUES ($1, $2, $3, $4, $4, $5)", [
    workload.clusterId,
    fromMs,
    copiedUntilMs,
    FINEST_STEP_MS,
    completeUntilMs,
  ]);
}

export async function generateHistory(
  store: Store,
  workloads: readonly Workload[],
  plan: HistoryPlan,
  random: Random,
  observer?: Observer,
): Promise<void> {
  for (const workload of workloads) {
    await writeCopies(store, workload, plan, ({ fromMs, toMs }) => {
      const batch = drawBatch(workload, fromMs, toMs, random);
      observer?.onPattern(batch);
      return batch;
    });
    for (const { fromMs, toMs } of bucketsOver(0, { fromMs: plan.keptFromMs[0] ?? 0, toMs: plan.toMs })) {
      const batch = drawBatch(workload, fromMs, toMs, random);
      observer?.onRecent(batch);
      await inTransaction(store.pool, (sql) => writeSamples(sql, batch));
    }
    await rollUp(store.pool, workload.clusterId, plan.toMs);
  }
  // This drops the patterns, which expired long ago.
  await applyRetention(store.pool, plan.toMs);
  await store.pool.query("UPDATE history.retention SET kept_from_ms = $1::bigint[] || kept_from_ms[$2:]", [
    plan.keptFromMs,
    plan.keptFromMs.length + 1,
  ]);
  await store.pool.query("VACUUM ANALYZE");
  await store.pool.query("CHECKPOINT");
}

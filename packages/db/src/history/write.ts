import { byKind, LAYOUT_VERSION, packBatch, RECORD_KINDS } from "@cachedeck/core/history/layout";
import { lengthOf, overlapOf } from "@cachedeck/core/history/period";
import { bookedPeriod, homeLevel, placeBatch } from "@cachedeck/core/history/placing";
import type { SampleBatch } from "@cachedeck/core/history/sample";
import { shareOf } from "@cachedeck/core/history/spread";
import type { Sql } from "../store.ts";
import { addToBucket } from "./buckets.ts";
import { lockStateForBatch } from "./state.ts";

/** Adds a batch to whatever is stored for its period, however late it comes. Call it inside a transaction. */
export async function writeSamples(sql: Sql, batch: SampleBatch): Promise<void> {
  const period = bookedPeriod(batch);
  const grainMs = lengthOf(period);
  const records = packBatch(batch, grainMs);
  const state = await lockStateForBatch(sql, batch.clusterId, period);

  for (const bucket of placeBatch(state, period)) {
    const part = overlapOf(period, bucket) ?? bucket;
    const share = byKind((kind) => shareOf(kind, records[kind], period, part));
    await addToBucket(sql, batch.clusterId, bucket, [{ records: share, polled: [part], grainMs }]);
  }

  const home = homeLevel(period);
  if (home === 0) return;
  await sql.query(
    "INSERT INTO history.spans (cluster_id, layout, home_tier, from_ms, to_ms, records) VALUES ($1, $2, $3, $4, $5, $6)",
    [batch.clusterId, LAYOUT_VERSION, home, period.fromMs, period.toMs, RECORD_KINDS.map((kind) => records[kind])],
  );
}

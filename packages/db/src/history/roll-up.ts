import { completeUntil } from "@cachedeck/core/history/plan";
import { floorTo, TIERS, type Tier } from "@cachedeck/core/history/tiers";
import { MINUTE_MS, SECOND_MS } from "@cachedeck/core/time/units";
import type pg from "pg";
import { inTransaction, type Sql } from "../store.ts";
import { addToBucket, readContents } from "./buckets.ts";
import { type ClusterState, lockState, readState } from "./state.ts";

/** A batch that comes after its bucket was rolled up is still counted, but rewrites that bucket. These make it rare. */
const SETTLE_MS = 5 * SECOND_MS;
const LONGEST_POLL_WAIT_MS = 15 * MINUTE_MS;

interface Due {
  tier: Tier;
  fromMs: number;
  toMs: number;
}

function findDue(state: ClusterState, nowMs: number): Due | undefined {
  const settledMs = Math.max(Math.min(state.lastMs, nowMs) - SETTLE_MS, nowMs - LONGEST_POLL_WAIT_MS);
  return TIERS.slice(1)
    .map((tier) => ({
      tier,
      fromMs: completeUntil(state, tier.level),
      toMs: floorTo(Math.min(settledMs, completeUntil(state, tier.level - 1)), tier.stepMs),
    }))
    .find(({ fromMs, toMs }) => fromMs < toMs);
}

/** Fills the first bucket that is due and has anything in it. Returns how far the tier is then complete. */
async function fillNext(sql: Sql, clusterId: number, { tier, fromMs, toMs }: Due): Promise<number> {
  const { rows } = await sql.query<{ start_ms: string }>({
    name: "history-next-to-roll",
    text: `
      SELECT start_ms FROM history.buckets WHERE cluster_id = $1 AND tier = $2 AND start_ms >= $3 AND start_ms < $4
      ORDER BY start_ms LIMIT 1`,
    values: [clusterId, tier.level - 1, fromMs, toMs],
  });
  const [first] = rows;
  if (!first) return toMs;
  const startMs = floorTo(Number(first.start_ms), tier.stepMs);
  const bucket = { level: tier.level, fromMs: startMs, toMs: startMs + tier.stepMs };
  await addToBucket(sql, clusterId, bucket, await readContents(sql, clusterId, tier.level - 1, bucket));
  return bucket.toMs;
}

/** A bucket and the mark that says it is done commit together, so a kill or a second replica doubles nothing. */
async function rollUpOnce(sql: Sql, clusterId: number, nowMs: number): Promise<void> {
  const state = await lockState(sql, clusterId);
  const due = state && findDue(state, nowMs);
  if (!due) return;
  await sql.query("UPDATE history.clusters SET complete_until_ms[$2] = $3 WHERE cluster_id = $1", [
    clusterId,
    due.tier.level + 1,
    await fillNext(sql, clusterId, due),
  ]);
}

/** Sums every closed bucket of a cluster into the next coarser tier. */
export async function rollUp(pool: pg.Pool, clusterId: number, nowMs: number): Promise<void> {
  for (;;) {
    const state = await readState(pool, clusterId);
    if (!state || !findDue(state, nowMs)) return;
    await inTransaction(pool, (sql) => rollUpOnce(sql, clusterId, nowMs));
  }
}

import { expiredUntil, nextToShed, type Partition } from "@cachedeck/core/history/expiry";
import { completeUntil, type Horizons } from "@cachedeck/core/history/plan";
import { TIERS } from "@cachedeck/core/history/tiers";
import pg from "pg";
import { inTransaction, type Sql } from "../store.ts";
import { rollUp } from "./roll-up.ts";
import { RETENTION_LOCK, STATE_FIELDS } from "./state.ts";

export const BUDGET_SETTING = "history.budgetBytes";
const DEFAULT_BUDGET_BYTES = 20e9;
/** Below PostgreSQL's deadlock timeout of 1 s, so that it is retention that gives way and never a read or a write. */
const LOCK_TIMEOUT = "200ms";
const LOCK_NOT_AVAILABLE = "55P03";

export interface StoredPartition extends Partition {
  suffix: string;
  bytes: number;
}

export interface Storage {
  partitions: StoredPartition[];
  bytes: number;
  budgetBytes: number;
}

export async function readStorage(sql: Sql): Promise<Storage> {
  const { rows: partitions } = await sql.query<StoredPartition>(`
    SELECT tier AS level, from_ms::float8 AS "fromMs", to_ms::float8 AS "toMs", suffix, coalesce(
      pg_total_relation_size(to_regclass('history.buckets_' || suffix)) +
      pg_total_relation_size(to_regclass('history.pages_' || suffix)), 0)::float8 AS bytes
    FROM history.partitions ORDER BY tier, from_ms`);
  const { rows } = await sql.query<{ value: number }>(`SELECT value FROM "Setting" WHERE key = $1`, [BUDGET_SETTING]);
  return {
    partitions,
    bytes: partitions.reduce((sum, partition) => sum + partition.bytes, 0),
    budgetBytes: rows[0]?.value ?? DEFAULT_BUDGET_BYTES,
  };
}

/** The clusters that still hold something before `toMs`, in this tier or a finer one, that is in no coarser tier. */
async function findBehind(sql: Sql, { level, toMs }: Partition): Promise<number[]> {
  const { rows } = await sql.query<{ cluster_id: number; state: Horizons }>(
    `SELECT cluster_id, json_build_object(${STATE_FIELDS}) AS state FROM history.clusters c`,
  );
  const coarser = TIERS.slice(1, level + 2);
  return rows
    .filter(({ state }) => coarser.some((tier) => completeUntil(state, tier.level) < toMs))
    .map((row) => row.cluster_id);
}

async function dropLocked(sql: Sql, last: Partition): Promise<boolean> {
  await sql.query(`SET LOCAL lock_timeout = '${LOCK_TIMEOUT}'`);
  await sql.query(`SELECT pg_advisory_xact_lock(${RETENTION_LOCK})`);
  if ((await findBehind(sql, last)).length > 0) return false;

  await sql.query("INSERT INTO history.retention DEFAULT VALUES ON CONFLICT DO NOTHING");
  await sql.query(
    `UPDATE history.retention SET kept_from_ms = ARRAY(
      SELECT greatest(0, kept_from_ms[level + 1], CASE WHEN level <= $1 THEN $2::bigint END)
      FROM generate_series(0, ${TIERS.length - 1}) AS level ORDER BY level
    )`,
    [last.level, last.toMs],
  );
  await sql.query("DELETE FROM history.spans USING history.retention WHERE to_ms <= kept_from_ms[home_tier]");
  const { rows } = await sql.query<{ suffix: string }>(
    "DELETE FROM history.partitions WHERE tier <= $1 AND to_ms <= $2 RETURNING suffix",
    [last.level, last.toMs],
  );
  for (const { suffix } of rows) {
    const tables = ["buckets", "pages"].map((parent) => `history.${pg.escapeIdentifier(`${parent}_${suffix}`)}`);
    await sql.query(`DROP TABLE ${tables.join(", ")}`);
  }
  return true;
}

/** Drops `last`, and whatever is as old in its tier and the finer ones. False if that must wait for another time. */
async function dropThrough(pool: pg.Pool, last: Partition, nowMs: number): Promise<boolean> {
  for (const clusterId of await findBehind(pool, last)) await rollUp(pool, clusterId, nowMs);
  try {
    return await inTransaction(pool, (sql) => dropLocked(sql, last));
  } catch (error) {
    if (error instanceof pg.DatabaseError && error.code === LOCK_NOT_AVAILABLE) return false;
    throw error;
  }
}

/** Drops expired partitions, and then the oldest detail until the rest fits the budget. For all clusters at once. */
export async function applyRetention(pool: pg.Pool, nowMs: number): Promise<void> {
  for (;;) {
    const { partitions, bytes, budgetBytes } = await readStorage(pool);
    const expired = partitions.findLast(({ level, toMs }) => toMs <= expiredUntil(level, nowMs));
    const last = expired ?? (bytes > budgetBytes ? nextToShed(partitions, nowMs) : undefined);
    if (!last || !(await dropThrough(pool, last, nowMs))) return;
  }
}

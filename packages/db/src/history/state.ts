import { lengthOf, type Period } from "@cachedeck/core/history/period";
import type { Horizons } from "@cachedeck/core/history/plan";
import { floorTo, TIERS } from "@cachedeck/core/history/tiers";
import type { Sql } from "../store.ts";

/** Held shared by whoever writes buckets, and alone by retention, so that no write lands in a partition as it goes. */
export const RETENTION_LOCK = "hashtextextended('history.retention', 0)";

export interface ClusterState extends Horizons {
  firstMs: number;
  lastMs: number;
  /** How often the cluster is polled. */
  pollMs: number;
}

/** The fields of a `ClusterState`, from `history.clusters` as `c`. JSON makes numbers of the 64-bit columns. */
export const STATE_FIELDS = `
  'firstMs', c.first_ms, 'lastMs', c.last_ms, 'pollMs', c.poll_ms, 'completeUntilMs', c.complete_until_ms,
  'keptFromMs', coalesce((SELECT kept_from_ms FROM history.retention), '{}')`;

async function holdOffRetention(sql: Sql): Promise<void> {
  await sql.query(`SELECT pg_advisory_xact_lock_shared(${RETENTION_LOCK})`);
}

export async function readState(sql: Sql, clusterId: number, locking = ""): Promise<ClusterState | null> {
  const { rows } = await sql.query<{ state: ClusterState }>(
    `SELECT json_build_object(${STATE_FIELDS}) AS state FROM history.clusters c WHERE cluster_id = $1 ${locking}`,
    [clusterId],
  );
  return rows[0]?.state ?? null;
}

/** Makes this transaction the cluster's only writer. */
export async function lockState(sql: Sql, clusterId: number): Promise<ClusterState | null> {
  await holdOffRetention(sql);
  return readState(sql, clusterId, "FOR UPDATE OF c");
}

/** Makes this transaction the cluster's only writer, and notes that `period` has been polled. */
export async function lockStateForBatch(sql: Sql, clusterId: number, period: Period): Promise<ClusterState> {
  await holdOffRetention(sql);
  const { rows } = await sql.query<{ state: ClusterState }>({
    name: "history-note-batch",
    text: `
      INSERT INTO history.clusters AS c VALUES ($1, $2, $3, $4, 0, $5)
      ON CONFLICT (cluster_id) DO UPDATE SET
        first_ms = least(c.first_ms, excluded.first_ms),
        last_ms = greatest(c.last_ms, excluded.last_ms),
        poll_ms = least(c.last_batch_ms, excluded.last_batch_ms),
        last_batch_ms = excluded.last_batch_ms
      RETURNING json_build_object(${STATE_FIELDS}) AS state`,
    values: [
      clusterId,
      period.fromMs,
      period.toMs,
      lengthOf(period),
      TIERS.map((tier) => floorTo(period.fromMs, tier.stepMs)),
    ],
  });
  const [row] = rows;
  if (!row) throw new Error("The cluster's history row was not written.");
  return row.state;
}

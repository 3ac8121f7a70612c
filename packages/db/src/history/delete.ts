import type pg from "pg";
import { inTransaction } from "../store.ts";
import { lockState } from "./state.ts";

export async function deleteClusterHistory(pool: pg.Pool, clusterId: number): Promise<void> {
  await inTransaction(pool, async (sql) => {
    await lockState(sql, clusterId);
    for (const table of ["history.pages", "history.buckets", "history.spans", "history.clusters"]) {
      await sql.query(`DELETE FROM ${table} WHERE cluster_id = $1`, [clusterId]);
    }
    await sql.query(`DELETE FROM "SavedComparison" WHERE "clusterId" = $1`, [clusterId]);
  });
}

import { DISK_FULL, DISK_FULL_STATE } from "@cachedeck/core/disk-full";
import type { Problem } from "@cachedeck/core/fleet/node";
import pg from "pg";

const STORE_DOWN: Problem = {
  code: "store-down",
  message: "Cachedeck cannot reach its store.",
  fix: "Check that PostgreSQL is running and that its disk is not full; the doctor command says which. Your caches carry on.",
};

const TIMEOUT_MS = 5000;

/** The rows spill into a temporary file of about 250 kB, which needs no privilege and leaves nothing behind. */
const PROBE = "SET LOCAL work_mem = '64kB'; SELECT count(*) FROM generate_series(1, 18000)";

/** Why the store cannot do its work just now, if so. It asks the store, so it holds for one on another machine too. */
export async function findStoreProblem(pool: pg.Pool): Promise<Problem | null> {
  try {
    await pool.query({ text: PROBE, query_timeout: TIMEOUT_MS } as pg.QueryConfig);
    return null;
  } catch (error) {
    return error instanceof pg.DatabaseError && error.code === DISK_FULL_STATE ? DISK_FULL : STORE_DOWN;
  }
}

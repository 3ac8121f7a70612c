import { OTHER_DIGEST } from "@cachedeck/core/fleet/poll";
import { DAY_MS } from "@cachedeck/core/time/units";
import { readQueryCounts } from "../history/counts.ts";
import type { Store } from "../store.ts";

const IDLE_MS = 7 * DAY_MS;

/** Deletes the queries that never had a cache and have not run for a week. Returns how many. */
export async function deleteIdleQueries({ pool }: Store, clusterId: number, nowMs: number): Promise<number> {
  const fromMs = nowMs - IDLE_MS;
  const active = await readQueryCounts(pool, { clusterId, fromMs, toMs: nowMs });
  const { rowCount } = await pool.query(
    `DELETE FROM "Query" q
     WHERE "clusterId" = $1 AND "firstSeenAt" < $2 AND fingerprint <> $3 AND id NOT IN (SELECT unnest($4::int[]))
       AND NOT EXISTS (SELECT FROM "Cache" WHERE "queryId" = q.id)`,
    [clusterId, new Date(fromMs), OTHER_DIGEST, [...active.keys()]],
  );
  return rowCount ?? 0;
}

import type { QueryCounts } from "@cachedeck/core/history/sample";
import type { Pool } from "pg";
import { readQueryMeasures } from "../history/counts.ts";

export interface Traffic {
  /** How much of the period was polled. */
  polledMs: number;
  /** Idle queries are absent. */
  counts: Map<number, QueryCounts>;
}

export async function readTraffic(
  pool: Pool,
  scope: { clusterId: number; fromMs: number; toMs: number; queryIds?: number[] },
): Promise<Traffic> {
  const { polledMs, queries } = await readQueryMeasures(pool, scope);
  return { polledMs, counts: new Map([...queries].map(([id, { counts }]) => [id, counts])) };
}

import type { QueryCounts } from "@cachedeck/core/history/sample";
import { readQueryMeasures } from "../history/counts.ts";
import type { Sql } from "../store.ts";

export interface Traffic {
  /** How much of the period was polled. */
  polledMs: number;
  /** Idle queries are absent. */
  counts: Map<number, QueryCounts>;
}

export async function readTraffic(
  sql: Sql,
  scope: { clusterId: number; fromMs: number; toMs: number; queryIds?: number[] },
): Promise<Traffic> {
  const { polledMs, queries } = await readQueryMeasures(sql, scope);
  return { polledMs, counts: new Map([...queries].map(([id, { counts }]) => [id, counts])) };
}

import { createHash } from "node:crypto";
import { DatabaseSync } from "node:sqlite";
import { insertRows, runStatement, type SqliteRow } from "../sqlite.ts";
import { okAnswer, rowsAnswer, SqlError } from "../wire/answers.ts";
import { type ReadysetNode, recordOf } from "./node.ts";

const STATS_COLUMNS = `query_id, query, total_count, total_us, avg_us REAL, min_us REAL, max_us REAL, p50_us REAL,
  p90_us REAL, p95_us REAL, p99_us REAL, p999_us REAL, last_executed_s`;

const TABLES: Record<string, { columns: string; rows: (node: ReadysetNode) => SqliteRow[] }> = {
  shallow_caches: {
    columns:
      "query_id, name, query, ttl_ms, refresh_ms, coalesce_ms, always, until_write, schedule, hits, misses, refreshes",
    rows: (node) =>
      [...node.caches.byId.values()].map(({ definition: { name, shape, policy } }) => {
        const { hits, misses, refreshes } = recordOf(node, shape);
        return {
          query_id: shape.id,
          name,
          query: shape.text,
          ttl_ms: policy.ttlMs,
          refresh_ms: policy.refreshMs,
          coalesce_ms: policy.coalesceMs,
          always: policy.transactions === "always" ? "1" : "0",
          until_write: policy.transactions === "until write" ? "1" : "0",
          schedule: policy.scheduled ? "1" : "0",
          hits,
          misses,
          refreshes,
        };
      }),
  },
  shallow_cache_entries: {
    columns: "query_id, entry_id, last_accessed_ms, last_refreshed_ms, refresh_time_ms DEFAULT 0, bytes",
    rows: (node) =>
      [...node.caches.byId].flatMap(([id, cache]) =>
        [...cache.entries()].map(([key, entry]) => ({
          query_id: id,
          entry_id: createHash("sha256").update(key).digest("hex").slice(0, 16),
          last_accessed_ms: entry.accessedAtMs,
          last_refreshed_ms: entry.storedAtMs,
          bytes: entry.bytes.length,
        })),
      ),
  },
  cached_query_stats: { columns: STATS_COLUMNS, rows: (node) => statsRows(node, "cached") },
  upstream_query_stats: { columns: STATS_COLUMNS, rows: (node) => statsRows(node, "upstream") },
  deep_caches: { columns: "query_id, name, query, always, until_write, total_count", rows: () => [] },
  replication_status: {
    columns: `replication_mode, upstream_offset, replicator_offset, persisted_offset, consume_lag, persist_lag,
      heartbeat_staleness_seconds`,
    rows: () => [],
  },
};

function statsRows({ queries }: ReadysetNode, side: "cached" | "upstream"): SqliteRow[] {
  return [...queries.values()]
    .filter((record) => record[side].count > 0)
    .map((record) => ({ query_id: record.shape.id, query: record.shape.text, ...record[side].summary() }));
}

/** Answers a statement about the `readyset` schema from a database that lasts for that one statement. */
export function queryVirtualSchema(node: ReadysetNode, sql: string): Buffer {
  const db = new DatabaseSync(":memory:");
  try {
    db.exec("ATTACH ':memory:' AS readyset");
    for (const [table, { columns, rows }] of Object.entries(TABLES)) {
      if (!sql.toLowerCase().includes(table)) continue;
      db.exec(`CREATE TABLE readyset.${table} (${columns})`);
      insertRows(db, table, rows(node));
    }
    db.exec("PRAGMA query_only = true");
    const result = runStatement(db, sql);
    return "changes" in result ? okAnswer() : rowsAnswer(result.columns, result.rows);
  } catch (error) {
    throw new SqlError(1105, "HY000", `Readyset schema error: Error during planning: ${(error as Error).message}`);
  } finally {
    db.close();
  }
}

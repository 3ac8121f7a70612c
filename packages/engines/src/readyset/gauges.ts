import type { NodeGauges } from "@cachedeck/core/history/sample";
import { toAmount } from "../wire/session.ts";
import type { Cache } from "./lists.ts";
import { rowsOrNull, type Server, type Status } from "./server.ts";

/** The node lists every entry to sum them, so a large cache is measured less often than it is polled. */
export interface Memory {
  readAtMs: number;
  gauges: Pick<NodeGauges, "cacheBytes" | "cacheEntries">;
}

const WAIT_MS_PER_ENTRY = 1;

export async function readMemory(
  { session, features }: Server,
  caches: Cache[],
  previous: Memory | undefined,
): Promise<Memory> {
  const readAtMs = Date.now();
  if (previous && readAtMs - previous.readAtMs < (previous.gauges.cacheEntries ?? 0) * WAIT_MS_PER_ENTRY)
    return previous;
  const gauges: Memory["gauges"] = {};
  const shallow =
    features.shallow && (await rowsOrNull(session, "SELECT count(*), sum(bytes) FROM readyset.shallow_cache_entries"));
  if (shallow) {
    gauges.cacheEntries = toAmount(shallow[0]?.[0]);
    gauges.cacheBytes = toAmount(shallow[0]?.[1]);
  }
  const deep = caches.some(({ kind }) => kind === "deep") && (await rowsOrNull(session, "EXPLAIN MATERIALIZATIONS"));
  // "B" marks the copy of a base table, which is on disk.
  for (const [, , , description, , bytes] of deep || []) {
    if (description !== "B") gauges.cacheBytes = (gauges.cacheBytes ?? 0) + toAmount(bytes);
  }
  return { readAtMs, gauges };
}

export async function readLevels({ session, features }: Server, { values }: Status): Promise<NodeGauges> {
  const gauges: NodeGauges = { connections: toAmount(values["Connection Count"]) };
  // The lag freezes at its last value when replication stops, and counts transactions in GTID mode.
  if (features.shallow && values["Replication Status"] === "Running") {
    const rows = await rowsOrNull(session, "SELECT replication_mode, consume_lag FROM readyset.replication_status");
    const [mode, lag] = rows?.[0] ?? [];
    if (mode === "mysql_file" && lag) gauges.replicationLagBytes = toAmount(lag);
  }
  return gauges;
}

import { COLUMNS, type Column, packColumns } from "@cachedeck/core/history/columns";
import { byKind, LAYOUT_VERSION, RECORD_KINDS, type RecordsByKind } from "@cachedeck/core/history/layout";
import { type Period, unionOf } from "@cachedeck/core/history/period";
import type { Bucket } from "@cachedeck/core/history/plan";
import { locateRecords, mergeRecords, type Records } from "@cachedeck/core/history/records";
import { floorTo, tierAt } from "@cachedeck/core/history/tiers";
import type { Sql } from "../store.ts";

export const COLUMN_NAMES: Record<Column, string> = {
  calls: "calls",
  unproxied: "unproxied",
  hits: "hits",
  refreshes: "refreshes",
  callTimeUs: "call_time_us",
  executions: "executions",
  backendTimeUs: "backend_time_us",
  cpuExecutions: "cpu_executions",
  cpuUs: "cpu_us",
};

/** With the row's own overhead this stays under the 2,032 bytes at which PostgreSQL moves a value out of line. */
const PAGE_BYTES = 1920;
const DIRECTORY_BYTES_PER_RECORD = 6;

/** Everything in one bucket. */
export interface Contents {
  records: RecordsByKind;
  polled: Period[];
  grainMs: number;
}

interface Page {
  kind: number;
  keys: number[];
  starts: number[];
  /** Where its records start among all those being written. */
  offset: number;
}

export function checkLayout(layout: number): void {
  if (layout !== LAYOUT_VERSION) {
    throw new Error(
      `This history is stored in layout ${layout}, and this version of Cachedeck reads ${LAYOUT_VERSION}.`,
    );
  }
}

/** The contents of each stored bucket of one tier within `period`. */
export async function readContents(sql: Sql, clusterId: number, level: number, period: Period): Promise<Contents[]> {
  const { rows } = await sql.query<{ layout: number; grain_ms: string; polled: string[]; records: Buffer[] }>({
    name: "history-read-contents",
    text: `
      SELECT b.layout, b.grain_ms, b.polled, ARRAY(
        SELECT (
          SELECT coalesce(string_agg(p.records, '' ORDER BY p.last_key), '') FROM history.pages p
          WHERE p.cluster_id = $1 AND p.tier = $2 AND p.kind = wanted.kind AND p.start_ms = b.start_ms
        ) FROM generate_series(0, ${RECORD_KINDS.length - 1}) AS wanted(kind)
      ) AS records
      FROM history.buckets b
      WHERE b.cluster_id = $1 AND b.tier = $2 AND b.start_ms >= $3 AND b.start_ms < $4`,
    values: [clusterId, level, period.fromMs, period.toMs],
  });
  return rows.map(({ layout, grain_ms, polled, records }) => {
    checkLayout(layout);
    return {
      records: byKind((kind) => records[RECORD_KINDS.indexOf(kind)] ?? new Uint8Array()),
      polled: periodsIn(polled),
      grainMs: Number(grain_ms),
    };
  });
}

export function periodsIn(edges: readonly (string | number)[]): Period[] {
  return Array.from({ length: edges.length / 2 }, (_, place) => ({
    fromMs: Number(edges[2 * place]),
    toMs: Number(edges[2 * place + 1]),
  }));
}

function cutPages(recordsOfEachKind: readonly Records[]): Page[] {
  const pages: Page[] = [];
  let kindOffset = 0;
  for (const [kind, records] of recordsOfEachKind.entries()) {
    let page: Page | undefined;
    locateRecords(records, (key, start, end) => {
      const directoryBytes = ((page?.keys.length ?? 0) + 1) * DIRECTORY_BYTES_PER_RECORD;
      if (!page || kindOffset + end - page.offset + directoryBytes > PAGE_BYTES) {
        page = { kind, keys: [], starts: [1], offset: kindOffset + start };
        pages.push(page);
      }
      page.keys.push(key);
      page.starts.push(kindOffset + end - page.offset + 1);
    });
    kindOffset += records.length;
  }
  return pages;
}

async function insertBucket(sql: Sql, clusterId: number, bucket: Bucket, contents: Contents): Promise<void> {
  const recordsOfEachKind = RECORD_KINDS.map((kind) => contents.records[kind]);
  await sql.query({
    name: "history-insert-bucket",
    text: `
      WITH page AS (
        INSERT INTO history.pages (cluster_id, tier, kind, start_ms, last_key, keys, starts, records)
        SELECT $1, $2, kind, $3, keys[cardinality(keys)], keys, starts,
          substring($7::bytea FROM "offset" + 1 FOR starts[cardinality(starts)] - 1)
        FROM json_to_recordset($6) AS (kind smallint, keys integer[], starts smallint[], "offset" integer)
      )
      INSERT INTO history.buckets (
        cluster_id, tier, start_ms, layout, grain_ms, polled,
        ${COLUMNS.map((column) => COLUMN_NAMES[column]).join(", ")}
      )
      VALUES ($1, $2, $3, ${LAYOUT_VERSION}, $4, $5, ${COLUMNS.map((_, place) => `$${place + 8}`).join(", ")})`,
    values: [
      clusterId,
      bucket.level,
      bucket.fromMs,
      contents.grainMs,
      contents.polled.flatMap(({ fromMs, toMs }) => [fromMs, toMs]),
      JSON.stringify(cutPages(recordsOfEachKind)),
      Buffer.concat(recordsOfEachKind),
      ...packColumns(contents.records.query, COLUMNS),
    ],
  });
}

async function deleteBucket(sql: Sql, clusterId: number, bucket: Bucket): Promise<void> {
  await sql.query({
    name: "history-delete-bucket",
    text: `
      WITH page AS (
        DELETE FROM history.pages WHERE cluster_id = $1 AND tier = $2 AND kind = ANY($4) AND start_ms = $3
      )
      DELETE FROM history.buckets WHERE cluster_id = $1 AND tier = $2 AND start_ms = $3`,
    values: [clusterId, bucket.level, bucket.fromMs, [...RECORD_KINDS.keys()]],
  });
}

export async function ensurePartition(sql: Sql, { level, fromMs }: Bucket): Promise<void> {
  const { partitionMs } = tierAt(level);
  const startMs = floorTo(fromMs, partitionMs);
  await sql.query("SELECT history.ensure_partition($1, $2, $3)", [level, startMs, startMs + partitionMs]);
}

/** Adds to whatever the bucket holds. The caller has locked the cluster's state. */
export async function addToBucket(sql: Sql, clusterId: number, bucket: Bucket, parts: Contents[]): Promise<void> {
  const stored = await readContents(sql, clusterId, bucket.level, bucket);
  if (stored.length > 0) await deleteBucket(sql, clusterId, bucket);
  else await ensurePartition(sql, bucket);

  const all = [...stored, ...parts];
  await insertBucket(sql, clusterId, bucket, {
    records: byKind((kind) => mergeRecords(all.map((part) => part.records[kind]))),
    polled: unionOf(all.flatMap((part) => part.polled)),
    grainMs: Math.max(...all.map((part) => part.grainMs)),
  });
}

import type { Column } from "@cachedeck/core/history/columns";
import { RECORD_KINDS, type RecordKind } from "@cachedeck/core/history/layout";
import type { Period } from "@cachedeck/core/history/period";
import type { Bucket } from "@cachedeck/core/history/plan";
import type { Records } from "@cachedeck/core/history/records";
import type { Pool } from "pg";
import { to as copyTo } from "pg-copy-streams";
import { withConnection } from "../store.ts";
import { COLUMN_NAMES, checkLayout, periodsIn } from "./buckets.ts";

/*
 * Each statement walks a list of buckets and looks each up by its primary key. The LIMIT or aggregate in each lateral
 * subquery holds the planner to that, where it might otherwise join whole partitions.
 */
const WANTED = "unnest($2::smallint[], $3::bigint[]) WITH ORDINALITY AS wanted(tier, start_ms, place)";

const COPY_HEADER_BYTES = 19;
/** The number of fields, and the length of the only one. */
const COPY_ROW_HEADER_BYTES = 6;

export interface BucketColumns {
  polled: Period[];
  grainMs: number;
  columns: Uint8Array[];
}

async function fetchByBucket<Row extends unknown[], Value>(
  pool: Pool,
  statement: { name: string; text: string; values: unknown[] },
  clusterId: number,
  buckets: readonly Bucket[],
  toValue: (row: Row) => Value,
): Promise<Map<Bucket, Value>> {
  const found = new Map<Bucket, Value>();
  if (buckets.length === 0) return found;
  const { rows } = await pool.query<[string, ...Row]>({
    ...statement,
    rowMode: "array",
    values: [clusterId, buckets.map(({ level }) => level), buckets.map(({ fromMs }) => fromMs), ...statement.values],
  });
  for (const [place, ...row] of rows) {
    const bucket = buckets[Number(place) - 1];
    if (bucket) found.set(bucket, toValue(row));
  }
  return found;
}

export function fetchColumns(
  pool: Pool,
  clusterId: number,
  buckets: readonly Bucket[],
  columns: readonly Column[],
): Promise<Map<Bucket, BucketColumns>> {
  const text = `
    SELECT wanted.place, b.* FROM ${WANTED}, LATERAL (
      SELECT ${["layout", "grain_ms", "polled", ...columns.map((column) => COLUMN_NAMES[column])].join(", ")}
      FROM history.buckets WHERE cluster_id = $1 AND tier = wanted.tier AND start_ms = wanted.start_ms LIMIT 1
    ) b`;
  const name = `history-columns-${columns.map((column) => Object.keys(COLUMN_NAMES).indexOf(column)).join("-")}`;
  const toValue = ([layout, grainMs, polled, ...packed]: [number, string, string[], ...Buffer[]]): BucketColumns => {
    checkLayout(layout);
    return { polled: periodsIn(polled), grainMs: Number(grainMs), columns: packed };
  };
  return fetchByBucket(pool, { name, text, values: [] }, clusterId, buckets, toValue);
}

/** Megabytes, so they travel by binary COPY. The driver takes bytes only as text, which triples the time. */
export async function fetchEveryRecord(
  pool: Pool,
  clusterId: number,
  buckets: readonly Bucket[],
  kind: RecordKind,
): Promise<Map<Bucket, Records>> {
  // COPY takes no parameters. All of these are numbers.
  const [tiers, starts] = [buckets.map(({ level }) => level), buckets.map(({ fromMs }) => fromMs)];
  const copy = copyTo(`COPY (
    SELECT (
      SELECT coalesce(string_agg(records, '' ORDER BY last_key), '') FROM history.pages
      WHERE cluster_id = ${clusterId} AND tier = wanted.tier AND kind = ${RECORD_KINDS.indexOf(kind)}
        AND start_ms = wanted.start_ms
    ) FROM unnest('{${tiers}}'::smallint[], '{${starts}}'::bigint[]) WITH ORDINALITY AS wanted(tier, start_ms, place)
    ORDER BY place
  ) TO STDOUT BINARY`);
  const rows = Buffer.concat(await withConnection(pool, (sql) => sql.query(copy).toArray()));
  let end = COPY_HEADER_BYTES;
  return new Map(
    buckets.map((bucket) => {
      const start = end + COPY_ROW_HEADER_BYTES;
      end = start + rows.readInt32BE(start - Int32Array.BYTES_PER_ELEMENT);
      return [bucket, rows.subarray(start, end)];
    }),
  );
}

/** Cuts each wanted record out of its page on the server, so that only those travel. */
export function fetchRecords(
  pool: Pool,
  clusterId: number,
  buckets: readonly Bucket[],
  kind: RecordKind,
  keys: readonly number[],
): Promise<Map<Bucket, Records>> {
  const text = `
    SELECT wanted.place, found.records FROM ${WANTED}, LATERAL (
      SELECT string_agg(substring(records FROM starts[slot] FOR starts[slot + 1] - starts[slot]), '' ORDER BY rank) AS records
      FROM unnest($5::integer[]) WITH ORDINALITY AS asked(key, rank), LATERAL (
        SELECT records, starts, array_position(keys, key) AS slot FROM history.pages
        WHERE cluster_id = $1 AND tier = wanted.tier AND kind = $4 AND start_ms = wanted.start_ms AND last_key >= key
        ORDER BY last_key LIMIT 1
      ) page
    ) found WHERE found.records IS NOT NULL`;
  const statement = {
    name: "history-records",
    text,
    values: [RECORD_KINDS.indexOf(kind), [...new Set(keys)].sort((a, b) => a - b)],
  };
  return fetchByBucket(pool, statement, clusterId, keys.length > 0 ? buckets : [], ([records]: [Buffer]) => records);
}

export async function fetchSpanRecords(
  pool: Pool,
  clusterId: number,
  spanIds: readonly number[],
  kindIndex: number,
): Promise<Map<number, Records>> {
  const { rows } = await pool.query<{ id: string; records: Buffer }>(
    "SELECT id, records[$3] AS records FROM history.spans WHERE cluster_id = $1 AND id = ANY($2)",
    [clusterId, spanIds, kindIndex + 1],
  );
  return new Map(rows.map(({ id, records }) => [Number(id), records]));
}

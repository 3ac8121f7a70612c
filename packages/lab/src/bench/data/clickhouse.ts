import { appendFileSync } from "node:fs";
import { mkdir, rm } from "node:fs/promises";
import { createRequire } from "node:module";
import { join } from "node:path";
import { quantileMs } from "@cachedeck/core/history/distribution";
import { COUNT_INDEX } from "@cachedeck/core/history/layout";
import type { Period } from "@cachedeck/core/history/period";
import type { QueryCounts } from "@cachedeck/core/history/sample";
import { floorTo } from "@cachedeck/core/history/tiers";
import { DAY_MS, MINUTE_MS } from "@cachedeck/core/time/units";
import { cachedFolder } from "../../install/cache.ts";
import { createScratch, runProgram } from "../../system/child.ts";
import type { HistoryPlan, Observer } from "./history.ts";
import type { GeneratedBatch } from "./workload.ts";

const CHDB = "chdb@3.4.0";
const HISTOGRAM_BUCKETS = 450;
const COUNTS = Object.keys(COUNT_INDEX) as (keyof QueryCounts)[];
/** 32 bits, as wide as PMM's Float32 metrics, hold any of these sums for a minute of this workload. */
const COLUMNS = `queryid UInt32, backend UInt8, period_start DateTime('UTC'),
  ${COUNTS.map((name) => `${name} UInt32`).join(", ")}, buckets Array(UInt16), counts Array(UInt32)`;

interface Session {
  query(sql: string, format?: string): string;
  cleanup(): void;
}

export interface BaselineRow {
  id: number;
  calls: number;
  backendP95Ms: number | null;
}

export interface Baseline extends Observer, AsyncDisposable {
  version: string;
  /** Loads what it has observed, with the pattern repeated as in our store. */
  load(plan: HistoryPlan): Promise<void>;
  size(): { rows: number; bytes: number };
  listTop(period: Period, limit: number, sparklineStepMs: number): BaselineRow[];
}

async function openSession(folder: string): Promise<Session> {
  const installed = await cachedFolder(CHDB, async (target) => {
    await mkdir(target);
    await runProgram("npm", ["install", "--prefix", target, "--ignore-scripts", "--no-audit", "--no-fund", CHDB]);
  });
  const chdb: { Session: new (path: string) => Session } = createRequire(join(installed, "package.json"))("chdb");
  return new chdb.Session(folder);
}

/** ClickHouse's RowBinary. No histogram here has 128 buckets, so each array's length takes one byte. */
function appendRows(file: string, { fromMs, queries }: GeneratedBatch): void {
  const size = queries.reduce((sum, { histogram }) => sum + 11 + 4 * COUNTS.length + 6 * (histogram?.size ?? 0), 0);
  const bytes = Buffer.allocUnsafe(size);
  let at = 0;
  for (const sample of queries) {
    const histogram = sample.histogram ?? new Map<number, number>();
    at = bytes.writeUInt32LE(sample.queryId, at);
    at = bytes.writeUInt8(sample.backend, at);
    at = bytes.writeUInt32LE(floorTo(fromMs, MINUTE_MS) / 1000, at);
    for (const name of COUNTS) at = bytes.writeUInt32LE(sample[name], at);
    at = bytes.writeInt8(histogram.size, at);
    for (const bucket of histogram.keys()) at = bytes.writeUInt16LE(bucket, at);
    at = bytes.writeInt8(histogram.size, at);
    for (const count of histogram.values()) at = bytes.writeUInt32LE(count, at);
  }
  appendFileSync(file, bytes);
}

/** Raw minutes laid out as Percona PMM's `metrics` table, with only the columns that Cachedeck keeps. */
export async function openBaseline(): Promise<Baseline> {
  const scratch = await createScratch("clickhouse");
  const session = await openSession(join(scratch.path, "data"));
  const [pattern, recent] = [join(scratch.path, "pattern.bin"), join(scratch.path, "recent.bin")];
  const rowsOf = <Row>(sql: string): Row[] => JSON.parse(session.query(sql, "JSONCompact")).data;
  const quoted = (text: string): string => `'${text.replaceAll(/['\\]/g, "\\$&")}'`;
  const fileOf = (path: string): string => `file(${quoted(path)}, RowBinary, ${quoted(COLUMNS)})`;
  const order = "ORDER BY (queryid, backend, period_start)";

  return {
    version: rowsOf<string[]>("SELECT version()")[0]?.[0] ?? "",
    onPattern: (batch) => appendRows(pattern, batch),
    onRecent: (batch) => appendRows(recent, batch),

    async load({ fromMs, keptFromMs: [copiedUntilMs = 0] }: HistoryPlan): Promise<void> {
      // Blocks as large as a day make one part for each partition, which is what merges would arrive at.
      session.query("SET min_insert_block_size_rows = 1e8, min_insert_block_size_bytes = 4e9, max_insert_threads = 1");
      session.query(
        `CREATE TABLE metrics (${COLUMNS}) ENGINE MergeTree PARTITION BY toYYYYMMDD(period_start) ${order}`,
      );
      session.query(`CREATE TABLE pattern (${COLUMNS}) ENGINE Memory`);
      session.query(`
        INSERT INTO pattern SELECT * REPLACE (arraySort(p.buckets) AS buckets, arraySort((n, b) -> b, p.counts, p.buckets) AS counts)
        FROM ${fileOf(pattern)} p ${order}`);
      for (let dayMs = floorTo(fromMs, DAY_MS); dayMs < copiedUntilMs; dayMs += DAY_MS) {
        session.query(`
          INSERT INTO metrics SELECT * REPLACE (p.period_start + ${dayMs / 1000} AS period_start) FROM pattern p
          WHERE toInt64(p.period_start) BETWEEN ${(fromMs - dayMs) / 1000} AND ${(copiedUntilMs - dayMs) / 1000 - 1}
          SETTINGS max_threads = 1`);
      }
      session.query(`
        INSERT INTO metrics SELECT queryid, backend, period_start, ${COUNTS.map((name) => `sum(${name})`).join(", ")},
          sumMap(buckets, counts).1, sumMap(buckets, counts).2
        FROM ${fileOf(recent)} GROUP BY queryid, backend, period_start`);
      session.query("DROP TABLE pattern");
      session.query(`OPTIMIZE TABLE metrics PARTITION tuple(toYYYYMMDD(toDateTime(${copiedUntilMs / 1000}, 'UTC')))`);
      await Promise.all([rm(pattern), rm(recent)]);
    },

    size(): { rows: number; bytes: number } {
      const [[rows, bytes] = []] = rowsOf<string[]>(
        "SELECT sum(rows), sum(bytes_on_disk) FROM system.parts WHERE table = 'metrics' AND active",
      );
      return { rows: Number(rows), bytes: Number(bytes) };
    },

    /** Ranks by one column, and reads the rest only for the rows shown: quicker than PMM's one pass over all columns. */
    listTop({ fromMs, toMs }: Period, limit: number, sparklineStepMs: number): BaselineRow[] {
      const inRange = `period_start >= toDateTime(${fromMs / 1000}) AND period_start < toDateTime(${toMs / 1000})`;
      const ids = rowsOf<number[]>(`
        SELECT queryid, sum(cpuUs) AS cpu FROM metrics WHERE ${inRange}
        GROUP BY queryid WITH TOTALS ORDER BY cpu DESC LIMIT ${limit}`).map(([id]) => Number(id));
      const shown = `WHERE queryid IN (${ids.join(",")}) AND ${inRange}`;
      const sums = rowsOf<number[]>(
        `SELECT queryid, ${COUNTS.map((name) => `sum(${name})`).join(", ")} FROM metrics ${shown} GROUP BY queryid`,
      );
      // Grouping the unrolled arrays is quicker than sumMap.
      const bins = rowsOf<[number, number, number]>(`
        SELECT queryid, bucket, sum(executed) FROM metrics ARRAY JOIN buckets AS bucket, counts AS executed ${shown}
        GROUP BY queryid, bucket`);
      rowsOf(`
        SELECT queryid, intDiv(toUInt32(period_start), ${sparklineStepMs / 1000}) AS step, sum(calls)
        FROM metrics ${shown} GROUP BY queryid, step`);

      return ids.map((id) => {
        const distribution = new Float64Array(HISTOGRAM_BUCKETS);
        for (const [queryId, bucket, count] of bins) if (queryId === id) distribution[bucket] = Number(count);
        const calls = Number(sums.find(([queryId]) => queryId === id)?.[1 + COUNT_INDEX.calls]);
        return { id, calls, backendP95Ms: quantileMs(distribution, 0.95) };
      });
    },

    async [Symbol.asyncDispose](): Promise<void> {
      session.cleanup();
      await scratch.remove();
    },
  };
}

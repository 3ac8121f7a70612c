import { NO_COUNTS } from "@cachedeck/core/history/layout";
import type { QuerySample, SampleBatch } from "@cachedeck/core/history/sample";
import type pg from "pg";
import { inTransaction } from "../store.ts";
import { writeSamples } from "./write.ts";

/** MySQL's histogram bucket for a duration. */
export function bucketOf(durationMs: number): number {
  return Math.max(0, Math.ceil(50 * Math.log10(durationMs / 0.01)));
}

/** A query whose misses each took `missMs` on a backend, half of it as CPU. */
export function sampleOf(queryId: number, calls: number, hits = 0, missMs = 1): QuerySample {
  const misses = calls - hits;
  const timeUs = misses * missMs * 1000;
  return {
    ...NO_COUNTS,
    queryId,
    calls,
    hits,
    callTimeUs: timeUs,
    executions: misses,
    backendTimeUs: timeUs,
    cpuExecutions: misses,
    cpuUs: timeUs / 2,
    histogram: new Map([[bucketOf(missMs), misses]]),
  };
}

export function writeBatch(
  pool: pg.Pool,
  batch: Pick<SampleBatch, "clusterId" | "fromMs" | "toMs"> & Partial<SampleBatch>,
): Promise<void> {
  return inTransaction(pool, (sql) => writeSamples(sql, { queries: [], placements: [], nodes: [], ...batch }));
}

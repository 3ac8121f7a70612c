import { diffTotals } from "@cachedeck/core/counters/diff";
import type { NodeCounters, NodeGauges } from "@cachedeck/core/history/sample";
import { type Session, toBigInt } from "../wire/session.ts";
import { type Instruments, LOCK_WAIT_STAGE } from "./instruments.ts";
import type { QueryCache } from "./query-cache.ts";
import type { Server } from "./server.ts";

/** Server-wide totals by name. Each is diffed alone, because FLUSH STATUS zeroes some and not others. */
export type NodeTotals = ReadonlyMap<string, bigint>;

export const PS_PER_US = 1e6;

const STATUS_NAMES = [
  "Questions",
  "Com_select",
  "Threads_connected",
  // Unlike Innodb_buffer_pool_reads, this includes read-ahead.
  "Innodb_pages_read",
  "Innodb_page_size",
  "Innodb_buffer_pool_pages_total",
  "Innodb_buffer_pool_pages_free",
  "Com_stmt_execute",
  "Qcache_hits",
  "Qcache_inserts",
  "Qcache_lowmem_prunes",
  "Qcache_queries_in_cache",
  "Qcache_free_memory",
];
const SELECT_EVENT = "statement/sql/select";
const EXECUTE_EVENT = "statement/com/Execute";

export async function readNodeTotals(session: Session, server: Server, instruments: Instruments): Promise<NodeTotals> {
  const status = await session.queryArrays(
    `SHOW GLOBAL STATUS WHERE Variable_name IN ('${STATUS_NAMES.join("', '")}')`,
  );
  const totals = new Map(status.map(([name, value]) => [String(name), toBigInt(value)]));
  if (!server.performanceSchema) return totals;

  // The statements inside a stored program are left out, since its CALL includes them.
  const events = await session.queryArrays(`
    SELECT EVENT_NAME, SUM_TIMER_WAIT, SUM_ROWS_EXAMINED, ${server.hasCpuTime ? "SUM_CPU_TIME" : "0"}
    FROM events_statements_summary_global_by_event_name
    WHERE COUNT_STAR > 0 AND EVENT_NAME NOT LIKE 'statement/sp/%'`);
  for (const [name, time, examined, cpu] of events) {
    if (name === SELECT_EVENT || name === EXECUTE_EVENT) totals.set(`examined ${name}`, toBigInt(examined));
    totals.set(`time ${name}`, toBigInt(time));
    if (instruments.cpu) totals.set(`cpu ${name}`, toBigInt(cpu));
  }
  if (instruments.lockWait) {
    const [[time] = []] = await session.queryArrays(
      `SELECT SUM_TIMER_WAIT FROM events_stages_summary_global_by_event_name WHERE EVENT_NAME = '${LOCK_WAIT_STAGE}'`,
    );
    totals.set(`time ${LOCK_WAIT_STAGE}`, toBigInt(time));
  }
  return totals;
}

export interface CounterContext {
  server: Server;
  queryCache: QueryCache | null;
  /** CPU timing was on for the whole period. */
  cpuTimed: boolean;
  /** The mean time of the selects in the digest table, which query cache hits never reach. */
  missUs: number | null;
}

export function diffNodeTotals(previous: NodeTotals, current: NodeTotals, context: CounterContext): NodeCounters {
  const rise = (name: string): number => {
    const before = { total: previous.get(name) ?? 0n };
    return diffTotals(["total"], before, { total: current.get(name) ?? before.total }).total;
  };
  const hits = rise("Qcache_hits");
  // MariaDB counts a hit in Com_select, and MySQL does not.
  const selects = rise("Com_select") + (context.server.product === "MySQL" ? hits : 0);
  const counters: NodeCounters = { queries: rise("Questions"), selects, preparedExecutions: rise("Com_stmt_execute") };
  if (current.has("Innodb_pages_read")) counters.pagesRead = rise("Innodb_pages_read");
  if (context.server.performanceSchema) counters.preparedTimeUs = rise(`time ${EXECUTE_EVENT}`) / PS_PER_US;
  if (context.cpuTimed) {
    const names = current.keys().filter((name) => name.startsWith("cpu "));
    counters.cpuUs = names.reduce((sum, name) => sum + rise(name), 0) / PS_PER_US;
  }
  if (!context.queryCache?.on) return counters;

  const cacheStores = rise("Qcache_inserts");
  const cacheEvictions = rise("Qcache_lowmem_prunes");
  const growth = level(current, "Qcache_queries_in_cache") - level(previous, "Qcache_queries_in_cache");
  // No counter has these: they are the entries that are gone without having been evicted.
  const cacheInvalidations = Math.max(0, cacheStores - cacheEvictions - growth);
  const lockWait = `time ${LOCK_WAIT_STAGE}`;
  if (previous.has(lockWait) && current.has(lockWait)) counters.cacheLockWaitUs = rise(lockWait) / PS_PER_US;
  if (context.server.performanceSchema) {
    counters.selectRowsExamined = rise(`examined ${SELECT_EVENT}`) + rise(`examined ${EXECUTE_EVENT}`);
  }
  if (context.missUs !== null) counters.selectTimeUs = context.missUs * Math.max(0, selects - hits);
  return { ...counters, hits, cacheLookups: selects, cacheStores, cacheEvictions, cacheInvalidations };
}

export function gaugesOf(totals: NodeTotals, queryCache: QueryCache | null): NodeGauges {
  const gauges: NodeGauges = { connections: level(totals, "Threads_connected") };
  const pageBytes = level(totals, "Innodb_page_size");
  if (pageBytes > 0) {
    gauges.bufferPoolBytes = pageBytes * level(totals, "Innodb_buffer_pool_pages_total");
    gauges.bufferPoolUsedBytes = gauges.bufferPoolBytes - pageBytes * level(totals, "Innodb_buffer_pool_pages_free");
  }
  if (queryCache !== null) {
    gauges.cacheLimitBytes = queryCache.on ? queryCache.sizeBytes : 0;
    gauges.cacheBytes = Math.max(0, gauges.cacheLimitBytes - level(totals, "Qcache_free_memory"));
    gauges.cacheEntries = level(totals, "Qcache_queries_in_cache");
  }
  return gauges;
}

function level(totals: NodeTotals, name: string): number {
  return Number(totals.get(name) ?? 0n);
}

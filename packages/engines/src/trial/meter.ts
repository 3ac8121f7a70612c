import type { NodeTarget } from "@cachedeck/core/fleet/node";
import type { Cost } from "@cachedeck/core/trials/result";
import { readInstruments } from "../mysql/instruments.ts";
import { identifyServer, queryIfGranted } from "../mysql/server.ts";
import type { Row, Session } from "../wire/session.ts";
import { readSettled } from "./settle.ts";

const PICOSECONDS_PER_MS = 1e9;

export interface Totals extends Cost {
  selects: number | null;
  atMs: number;
}

/** Reads what a backend has spent on one connection, from another one, so that reading it costs that one nothing. */
export interface Meter {
  /** What this server cannot measure. */
  limits: string[];
  /** Waits until the connection's count of statements has reached `selects`. */
  read(selects?: number): Promise<Totals>;
}

function numberIn(row: Row | undefined, column: string): number | null {
  const cell = row?.[column];
  return typeof cell === "string" ? Number(cell) : null;
}

export function spent(before: Totals, after: Totals): Cost {
  const increase = (name: keyof Cost): number | null =>
    before[name] === null || after[name] === null ? null : Math.max(0, after[name] - before[name]);
  return { cpuMs: increase("cpuMs"), rowsExamined: increase("rowsExamined"), pagesRead: increase("pagesRead") };
}

/** `monitor` is logged in to performance_schema with the node's own account. */
export async function openMeter(monitor: Session, target: NodeTarget, connectionId: number): Promise<Meter> {
  const server = await identifyServer(monitor, target);
  const timesCpu = server.hasCpuTime && (await readInstruments(monitor, server)).cpu;
  const threadSql = `SELECT THREAD_ID FROM threads WHERE PROCESSLIST_ID = ${connectionId} AND INSTRUMENTED = 'YES'`;
  const threadId = numberIn((await queryIfGranted(monitor, threadSql))?.[0], "THREAD_ID");
  const statementsSql = `
    SELECT COUNT_STAR AS selects, SUM_ROWS_EXAMINED AS examined, ${timesCpu ? "SUM_CPU_TIME" : "NULL"} AS cpu
    FROM events_statements_summary_by_thread_by_event_name
    WHERE THREAD_ID = ${threadId} AND EVENT_NAME = 'statement/sql/select'`;

  async function readOnce(): Promise<Totals> {
    const [row] = (threadId === null ? null : await queryIfGranted(monitor, statementsSql)) ?? [];
    // Innodb_buffer_pool_reads would leave out read-ahead, which is most of a cold scan.
    const [pages] = await monitor.query("SHOW GLOBAL STATUS LIKE 'Innodb_pages_read'");
    const cpu = numberIn(row, "cpu");
    return {
      atMs: performance.now(),
      selects: numberIn(row, "selects"),
      rowsExamined: numberIn(row, "examined"),
      cpuMs: cpu === null ? null : cpu / PICOSECONDS_PER_MS,
      pagesRead: numberIn(pages, "Value"),
    };
  }

  const noCpu = server.hasCpuTime
    ? "CPU timing is off on this backend. Its page on the Fleet screen has the fix."
    : `${server.product} ${server.version} does not time a statement's CPU. MySQL does from 8.0.28.`;
  return {
    limits: [
      ...(threadId === null ? ["performance_schema does not show the connection, so CPU and rows are unknown."] : []),
      ...(timesCpu ? [] : [noCpu]),
    ],
    read: (selects = 0) => readSettled(readOnce, (totals) => totals.selects === null || totals.selects >= selects),
  };
}

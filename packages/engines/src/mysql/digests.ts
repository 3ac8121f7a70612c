import { diffTotals, type Totals, wasReset } from "@cachedeck/core/counters/diff";
import { type CounterTable, rowIn } from "@cachedeck/core/counters/table";
import { OTHER_DIGEST, type VariantKey } from "@cachedeck/core/fleet/poll";
import { type Cell, type Session, toBigInt } from "../wire/session.ts";
import type { Server } from "./server.ts";

const COUNTERS = ["executions", "timePs", "cpuPs", "rowsSent", "rowsExamined", "errors"] as const;
/** `firstSeen` changes when the table is truncated, even if the new row has already overtaken the old counts. */
export const DIGEST_FIELDS = [...COUNTERS, "firstSeen"] as const;

type DigestField = (typeof DIGEST_FIELDS)[number];
export type DigestTable = CounterTable<DigestField>;
export type Rises = Record<(typeof COUNTERS)[number], number>;

export interface DigestReading {
  totals: Map<string, Totals<DigestField>>;
  /** For the rows first seen since the time asked for. */
  texts: Map<string, string>;
  /** Only read where there is a query cache to judge. */
  selects: Set<string>;
}

/** Our sessions have this default schema and no application's does, which keeps monitoring out of the figures. */
export const MONITORING_SCHEMA = "performance_schema";

/** A row's key. The digest is NULL on the one row that takes the overflow of a full table. */
export function keyOf(schema: Cell | undefined, digest: Cell | undefined): string {
  return `${digest ?? OTHER_DIGEST} ${schema ?? ""}`;
}

export function variantOf(key: string): VariantKey {
  const space = key.indexOf(" ");
  return { digest: key.slice(0, space), schema: key.slice(space + 1) || null, account: null };
}

/** The rows last seen at or after `sinceS` on the server's clock; all of them for 0. */
export async function readDigests(session: Session, server: Server, sinceS: number): Promise<DigestReading> {
  const since = `FROM_UNIXTIME(${sinceS})`;
  const rows = await session.queryArrays(`
    SELECT SCHEMA_NAME, DIGEST, FIRST_SEEN + 0, IF(FIRST_SEEN >= ${since}, DIGEST_TEXT, NULL), COUNT_STAR, SUM_TIMER_WAIT,
      ${server.hasCpuTime ? "SUM_CPU_TIME" : "0"}, SUM_ROWS_SENT, SUM_ROWS_EXAMINED, SUM_ERRORS
      ${server.hasQueryCache ? ", DIGEST_TEXT LIKE 'SELECT%'" : ""}
    FROM events_statements_summary_by_digest
    WHERE LAST_SEEN >= ${since} AND NOT SCHEMA_NAME <=> '${MONITORING_SCHEMA}'`);
  const reading: DigestReading = { totals: new Map(), texts: new Map(), selects: new Set() };
  for (const [schema, digest, firstSeen, text, executions, time, cpu, sent, examined, errors, select] of rows) {
    const key = keyOf(schema, digest);
    reading.totals.set(key, {
      executions: toBigInt(executions),
      timePs: toBigInt(time),
      cpuPs: toBigInt(cpu),
      rowsSent: toBigInt(sent),
      rowsExamined: toBigInt(examined),
      errors: toBigInt(errors),
      // Without its century, a time's digits down to microseconds fit 64 bits.
      firstSeen: toBigInt(firstSeen?.slice(2).replace(".", "")),
    });
    if (text) reading.texts.set(key, text);
    if (select === "1") reading.selects.add(key);
  }
  return reading;
}

/** How far the rows that moved rose, and which of them the server has started again from zero. */
export function diffDigests(
  baseline: DigestTable,
  totals: DigestReading["totals"],
): { rises: Map<string, Rises>; reset: Set<string> } {
  const rises = new Map<string, Rises>();
  const reset = new Set<string>();
  for (const [key, row] of totals) {
    const before = rowIn(baseline, key);
    const continues = before?.firstSeen === row.firstSeen && !wasReset(COUNTERS, before, row);
    if (before && !continues) reset.add(key);
    const rise = diffTotals(COUNTERS, continues ? before : undefined, row);
    if (COUNTERS.some((field) => rise[field] > 0)) rises.set(key, rise);
  }
  return { rises, reset };
}

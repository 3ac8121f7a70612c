import { OTHER_DIGEST, type VariantKey } from "@cachedeck/core/fleet/poll";
import { type Cell, type Session, toBigInt } from "../wire/session.ts";
import type { Server } from "./server.ts";

export const DIGEST_FIELDS = ["executions", "timePs", "cpuPs", "rowsSent", "rowsExamined", "errors"] as const;

export type DigestTotals = Record<(typeof DIGEST_FIELDS)[number], bigint> & {
  /** Changes when the table is truncated, even if the new row has already overtaken the old counts. */
  firstSeen: Cell;
  /** Only read where there is a query cache to judge. */
  isSelect: boolean;
};

export interface DigestReading {
  totals: Map<string, DigestTotals>;
  /** For the rows first seen since the time asked for. */
  texts: Map<string, string>;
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
    SELECT SCHEMA_NAME, DIGEST, FIRST_SEEN, IF(FIRST_SEEN >= ${since}, DIGEST_TEXT, NULL), COUNT_STAR, SUM_TIMER_WAIT,
      ${server.hasCpuTime ? "SUM_CPU_TIME" : "0"}, SUM_ROWS_SENT, SUM_ROWS_EXAMINED, SUM_ERRORS,
      ${server.hasQueryCache ? "DIGEST_TEXT LIKE 'SELECT%'" : "0"}
    FROM events_statements_summary_by_digest
    WHERE LAST_SEEN >= ${since} AND NOT SCHEMA_NAME <=> '${MONITORING_SCHEMA}'`);
  const reading: DigestReading = { totals: new Map(), texts: new Map() };
  for (const [schema, digest, firstSeen = null, text, executions, time, cpu, sent, examined, errors, select] of rows) {
    const key = keyOf(schema, digest);
    const totals = {
      firstSeen,
      isSelect: select === "1",
      executions: toBigInt(executions),
      timePs: toBigInt(time),
      cpuPs: toBigInt(cpu),
      rowsSent: toBigInt(sent),
      rowsExamined: toBigInt(examined),
      errors: toBigInt(errors),
    };
    reading.totals.set(key, totals);
    if (text) reading.texts.set(key, text);
  }
  return reading;
}

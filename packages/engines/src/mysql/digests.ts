import { type CounterTable, forEachRise, tableFrom } from "@cachedeck/core/counters/table";
import { OTHER_DIGEST, type VariantKey } from "@cachedeck/core/fleet/poll";
import { unreadableAnswer } from "../wire/failures.ts";
import type { Cell, Session } from "../wire/session.ts";
import type { Server } from "./server.ts";

const COUNTERS = ["executions", "timePs", "cpuPs", "rowsSent", "rowsExamined", "errors"] as const;
/** `firstSeen` changes when the table is truncated, even if the new row has already overtaken the old counts. */
export const DIGEST_FIELDS = [...COUNTERS, "firstSeen"] as const;

type DigestField = (typeof DIGEST_FIELDS)[number];
export type DigestTable = CounterTable<DigestField>;
export type Rises = Record<(typeof COUNTERS)[number], number>;

export interface DigestReading {
  totals: DigestTable;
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
  // It is cells that cost the client, so a row has one for its key and one for its values.
  const rows = await session.queryArrays(`
    SELECT CONCAT(IFNULL(DIGEST, '${OTHER_DIGEST}'), ' ', IFNULL(SCHEMA_NAME, '')),
      CONCAT_WS(' ', COUNT_STAR, SUM_TIMER_WAIT, ${server.hasCpuTime ? "SUM_CPU_TIME" : "0"}, SUM_ROWS_SENT,
        SUM_ROWS_EXAMINED, SUM_ERRORS, FIRST_SEEN + 0),
      IF(FIRST_SEEN >= ${since}, DIGEST_TEXT, NULL) ${server.hasQueryCache ? ", DIGEST_TEXT LIKE 'SELECT%'" : ""}
    FROM events_statements_summary_by_digest
    WHERE LAST_SEEN >= ${since} AND NOT SCHEMA_NAME <=> '${MONITORING_SCHEMA}'`);
  const totals = tableFrom(
    DIGEST_FIELDS,
    rows,
    (row) => row[0] ?? "",
    (row) => parseValues(row[1]),
  );
  const reading: DigestReading = { totals, texts: new Map(), selects: new Set() };
  for (const [key, , text, select] of rows) {
    if (key && text) reading.texts.set(key, text);
    if (key && select === "1") reading.selects.add(key);
  }
  return reading;
}

/** The counters, and then a time. Without its century, its digits down to microseconds fit 64 bits. */
const VALUES = new RegExp(String.raw`^${String.raw`(\d{1,20}) `.repeat(COUNTERS.length)}\d\d(\d{12})(?:\.(\d{1,6}))?$`);

function parseValues(cell: Cell | undefined): bigint[] {
  const found = VALUES.exec(cell ?? "");
  if (!found) throw unreadableAnswer();
  const [seconds, fraction = ""] = found.splice(-2);
  found.push(seconds + fraction);
  return found.slice(1).map(BigInt);
}

/** Visits the rows that moved with how far they rose, and returns those that the server has started again from zero. */
export function diffDigests(
  baseline: DigestTable,
  totals: DigestTable,
  visit: (key: string, rise: Rises) => void,
): Set<string> {
  const reset = new Set<string>();
  forEachRise(baseline, totals, COUNTERS.length, (key, rises, age) => {
    if (age === "reset") reset.add(key);
    if (!rises.some((rise) => rise > 0)) return;
    const at = (place: number): number => rises[place] as number;
    visit(key, { executions: at(0), timePs: at(1), cpuPs: at(2), rowsSent: at(3), rowsExamined: at(4), errors: at(5) });
  });
  return reset;
}

import { diffTotals, type Totals, wasReset } from "@cachedeck/core/counters/diff";
import type { NodeGauges } from "@cachedeck/core/history/sample";
import type { Cell } from "../../wire/session.ts";

const COUNTERS = {
  queries: "Questions",
  hits: "Query_Cache_count_GET_OK",
  cacheLookups: "Query_Cache_count_GET",
  cacheStores: "Query_Cache_count_SET",
  cacheEvictions: "Query_Cache_Purged",
  prepares: "Com_frontend_stmt_prepare",
  logins: "Client_Connections_created",
};
type Counter = keyof typeof COUNTERS;
const FIELDS = Object.keys(COUNTERS) as Counter[];

const GAUGES = {
  connections: "Client_Connections_connected",
  cacheBytes: "Query_Cache_Memory_bytes",
  cacheEntries: "Query_Cache_Entries",
};
const PREPARED = ["Stmt_Cached", "Stmt_Max_Stmt_id", "Com_backend_stmt_prepare"];
const NAMES = ["ProxySQL_Uptime", ...Object.values(COUNTERS), ...Object.values(GAUGES), ...PREPARED];

const CLOCK_SQL = "strftime('%s','now')";
export const UPTIME_SQL = "SELECT Variable_Value FROM stats_mysql_global WHERE Variable_Name='ProxySQL_Uptime'";

/** The slack between two clocks that each count whole seconds. */
const CLOCK_SLACK_S = 3;

export interface Globals {
  atMs: number;
  /** The proxy's own wall clock. */
  clockS: number;
  uptimeS: number;
  /** How long the statement took. The proxy reads its digests first, and these last. */
  elapsedMs: number;
  totals: Totals<Counter>;
  gauges: NodeGauges;
  /** Changes whenever the list of prepared statements may have. */
  preparedStamp: string;
}

/** Selects name and value, before `padding` columns of NULL. */
export function selectGlobals(padding: number): string {
  const rest = ",NULL".repeat(padding);
  return `SELECT Variable_Name,Variable_Value${rest} FROM stats_mysql_global WHERE Variable_Name IN ('${NAMES.join("','")}')
    UNION ALL SELECT 'clock',${CLOCK_SQL}${rest}`;
}

export function parseGlobals(values: Record<string, Cell | undefined>, elapsedMs: number): Globals {
  const totals = Object.fromEntries(FIELDS.map((field) => [field, BigInt(values[COUNTERS[field]] ?? 0)]));
  return {
    atMs: Date.now(),
    clockS: Number(values.clock),
    uptimeS: Number(values.ProxySQL_Uptime),
    elapsedMs,
    totals: totals as Totals<Counter>,
    gauges: Object.fromEntries(Object.entries(GAUGES).map(([gauge, name]) => [gauge, Number(values[name])])),
    preparedStamp: PREPARED.map((name) => values[name]).join(),
  };
}

export function hasRestarted(previous: Globals, current: Globals): boolean {
  const elapsedS = (current.atMs - previous.atMs) / 1000;
  const startedSince = current.uptimeS <= elapsedS && current.uptimeS < previous.uptimeS + elapsedS - CLOCK_SLACK_S;
  return startedSince || current.uptimeS < previous.uptimeS || wasReset(FIELDS, previous.totals, current.totals);
}

/** A moment on the proxy's clock safely before `previous`. It goes by uptime, so a step of that clock does no harm. */
export function overlapStartS(previous: Globals, current: Globals): number {
  return current.clockS - current.uptimeS + overlapUptimeS(previous);
}

/** The same moment, worked out by the proxy. */
export function overlapStartSql(previous: Globals): string {
  return `(SELECT ${CLOCK_SQL}-(${UPTIME_SQL})+(${overlapUptimeS(previous)}))`;
}

function overlapUptimeS({ uptimeS, elapsedMs }: Globals): number {
  return uptimeS - Math.floor(elapsedMs / 1000) - CLOCK_SLACK_S;
}

export function diffGlobals(previous: Globals | undefined, current: Globals): Record<Counter, number> {
  return diffTotals(FIELDS, previous?.totals, current.totals);
}

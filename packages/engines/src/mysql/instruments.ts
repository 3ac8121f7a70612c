import type { ConnectOptions } from "../engine.ts";
import type { Session } from "../wire/session.ts";
import { queryIfGranted, type Server } from "./server.ts";

export const LOCK_WAIT_STAGE = "stage/sql/Waiting for query cache lock";

/** The consumers and instruments that each measurement needs. A restart sets them all back to their defaults. */
const SWITCHES = {
  digests: { consumers: ["global_instrumentation", "statements_digest"], instruments: [] },
  cpu: { consumers: ["events_statements_cpu"], instruments: [] },
  lockWait: { consumers: [], instruments: [LOCK_WAIT_STAGE] },
  sampling: { consumers: ["events_statements_current", "events_statements_history_long"], instruments: [] },
  transactions: {
    consumers: ["events_statements_current", "events_statements_history", "events_transactions_current"],
    instruments: ["transaction"],
  },
} satisfies Record<string, { consumers: string[]; instruments: string[] }>;

type Measurement = keyof typeof SWITCHES;
/** Which measurements the server is taking now. */
export type Instruments = Record<Measurement, boolean>;

export async function readInstruments(session: Session, server: Server): Promise<Instruments> {
  const rows = server.performanceSchema
    ? await session.queryArrays(`
        SELECT NAME FROM setup_consumers WHERE ENABLED = 'YES' UNION ALL
        SELECT NAME FROM setup_instruments
        WHERE NAME IN ('transaction', '${LOCK_WAIT_STAGE}') AND ENABLED = 'YES' AND TIMED = 'YES'`)
    : [];
  const on = new Set(rows.flat());
  const isOn = (measurement: Measurement): boolean =>
    [...SWITCHES[measurement].consumers, ...SWITCHES[measurement].instruments].every((name) => on.has(name));
  return {
    digests: isOn("digests"),
    cpu: isOn("cpu"),
    lockWait: isOn("lockWait"),
    sampling: isOn("sampling"),
    transactions: isOn("transactions"),
  };
}

/** The measurements that the options ask for and that this server could take, but is not taking. */
export function missingMeasurements(server: Server, current: Instruments, options: ConnectOptions): Measurement[] {
  if (options.observeOnly || !server.performanceSchema) return [];
  const wanted: Measurement[] = options.enableSampling ? ["sampling", "transactions"] : [];
  if (options.enableCpuTiming && server.hasCpuTime) wanted.push("cpu");
  if (options.enableCpuTiming && server.hasQueryCache) wanted.push("lockWait");
  return wanted.filter((measurement) => !current[measurement]);
}

/** Whatever the account may not switch on stays off, and shows among the node's limits. */
export async function switchOn(session: Session, measurements: Measurement[]): Promise<void> {
  const updates = [
    ["consumers", "UPDATE setup_consumers SET ENABLED = 'YES'"],
    ["instruments", "UPDATE setup_instruments SET ENABLED = 'YES', TIMED = 'YES'"],
  ] as const;
  for (const [kind, update] of updates) {
    const names = measurements.flatMap((measurement) => SWITCHES[measurement][kind]);
    if (names.length > 0) await queryIfGranted(session, `${update} WHERE NAME IN ('${names.join("', '")}')`);
  }
}

import type { StatementSample } from "@cachedeck/core/advisor/sample";
import type { VariantKey } from "@cachedeck/core/fleet/poll";
import type { Session } from "../wire/session.ts";
import { keyOf, variantOf } from "./digests.ts";
import type { Instruments } from "./instruments.ts";

/** The short history holds ten rows for each connection, so a busy server's is read less often. */
const SHORT_MS_PER_CONNECTION = 120;
const LONG_HISTORY = "events_statements_history_long";
const LONG_INTERVAL_MS = 60_000;

/** Looks for selects that ran inside a transaction. The long history also remembers connections that have closed. */
export class TransactionWatch {
  readonly #readAtMs = new Map<string, number>();
  #seen = new Set<string>();

  /** The sampler reads the long history too, and each read costs the server the whole ring. */
  notice({ statements }: StatementSample): void {
    this.#readAtMs.set(LONG_HISTORY, performance.now());
    for (const { schema, digest, executions } of statements) {
      if (executions.some(({ inTransaction }) => inTransaction)) this.#seen.add(keyOf(schema, digest));
    }
  }

  async read(session: Session, instruments: Instruments, connections: number): Promise<VariantKey[]> {
    if (!instruments.transactions) return [];
    const nowMs = performance.now();
    const intervals = new Map([["events_statements_history", connections * SHORT_MS_PER_CONNECTION]]);
    if (instruments.sampling) intervals.set(LONG_HISTORY, LONG_INTERVAL_MS);

    const keys = this.#seen;
    this.#seen = new Set();
    for (const [table, intervalMs] of intervals) {
      if (nowMs - (this.#readAtMs.get(table) ?? -Infinity) < intervalMs) continue;
      this.#readAtMs.set(table, nowMs);
      const rows = await session.queryArrays(`
        SELECT DISTINCT CURRENT_SCHEMA, DIGEST FROM ${table}
        WHERE NESTING_EVENT_TYPE = 'TRANSACTION' AND DIGEST IS NOT NULL
          AND EVENT_NAME IN ('statement/sql/select', 'statement/com/Execute')`);
      for (const [schema, digest] of rows) keys.add(keyOf(schema, digest));
    }
    return [...keys].map(variantOf);
  }
}

import type { Execution, StatementSample } from "@cachedeck/core/advisor/sample";
import { type Cell, type Session, toBigInt } from "../wire/session.ts";
import { keyOf, MONITORING_SCHEMA, variantOf } from "./digests.ts";
import type { Server } from "./server.ts";

const PS_PER_MS = 1e9;
/** The history may hold rows from before it was last switched off, so a first read does not go far back. */
const FIRST_READ_PS = 60n * 10n ** 12n;
const MAX_SKEW_MS = 20_000;
const SLEW = 0.001;
const TABLES_EVERY_MS = 10_000;

/** Searching or comparing by a collation would cost the server as much as the hash does. */
const bytesOf = (column: string): string => `CAST(${column} AS BINARY)`;
const TEXT = bytesOf("SQL_TEXT");
/** The text up to the first comment and from there to the second: all of it, if comments only lead and trail. */
const BARE_TEXT = `CONCAT(SUBSTRING_INDEX(${TEXT}, '/*', 1),
  SUBSTRING_INDEX(SUBSTRING(${TEXT}, LOCATE('*/', ${TEXT}) + 2), '/*', 1))`;

interface Setup {
  threadId: string;
  ringRows: number;
  maxTextBytes: number;
}

/** Reads the server's ring of recent statements, each read from where the last one ended. */
export class Sampler {
  readonly #session: Session;
  readonly #server: Server;
  #setup: Setup | undefined;
  #cursor: { atPs: bigint; atMs: number } | null = null;
  #tablesReadAtMs = -Infinity;

  constructor(session: Session, server: Server) {
    this.#session = session;
    this.#server = server;
  }

  async read(salt: Uint8Array, timesCpu: boolean): Promise<StatementSample | null> {
    this.#setup ??= await this.#readSetup();
    const { threadId, ringRows } = this.#setup;
    const startedAtMs = performance.now();
    const [[now, eventId] = []] = await this.#session.queryArrays(
      `SELECT TIMER_START, EVENT_ID FROM events_statements_current WHERE THREAD_ID = ${threadId}`,
    );
    if (!now) return null;
    const nowPs = toBigInt(now);
    const elapsedMs = Number(nowPs - (this.#cursor?.atPs ?? 0n)) / PS_PER_MS;
    const skewMs = Date.now() - (this.#cursor?.atMs ?? 0) - elapsedMs;
    // A large skew is a step of our clock, or the timer wrapping after 213 days.
    const cursor = Math.abs(skewMs) < MAX_SKEW_MS ? this.#cursor : null;
    // Going by the server's timer, and only edging towards our clock, keeps our delays out of the gaps between calls.
    const toMs = cursor ? cursor.atMs + elapsedMs * (1 + Math.sign(skewMs) * SLEW) : Date.now();
    const sincePs = cursor?.atPs ?? (nowPs > FIRST_READ_PS ? nowPs - FIRST_READ_PS : 0n);

    const rows = await this.#readRows(this.#setup, Buffer.from(salt).toString("hex"), sincePs, nowPs);
    const endPs = Number(nowPs);
    const timeOf = (atPs: Cell | undefined): number => toMs - (endPs - Number(atPs)) / PS_PER_MS;
    const statements = await this.#group(rows, timeOf);
    const tableWrites = await this.#readTableWrites();
    const oldestMs = rows.reduce((oldest, [atPs]) => Math.min(oldest, timeOf(atPs)), toMs);
    // The ring is overwritten while it is read, so a nearly full one has lost rows too.
    const fromMs = cursor && rows.length < ringRows * 0.9 ? cursor.atMs : oldestMs;
    this.#cursor = { atPs: nowPs, atMs: toMs };
    const cpuMs = timesCpu ? await this.#cpuMsSince(threadId, eventId) : 0;
    return {
      fromMs,
      toMs,
      statements,
      rows: rows.length,
      ringRows,
      tableWrites,
      costMs: cpuMs || performance.now() - startedAtMs,
    };
  }

  async #readSetup(): Promise<Setup> {
    const [[threadId, ringRows, maxTextBytes] = []] = await this.#session.queryArrays(`
      SELECT THREAD_ID, @@performance_schema_events_statements_history_long_size, @@performance_schema_max_sql_text_length
      FROM threads WHERE PROCESSLIST_ID = CONNECTION_ID()`);
    return { threadId: String(toBigInt(threadId)), ringRows: Number(ringRows), maxTextBytes: Number(maxTextBytes) };
  }

  /** Statements other than selects, and those that ended after `nowPs`, have no key: they tell whether the ring has overflowed. */
  #readRows({ maxTextBytes }: Setup, salt: string, sincePs: bigint, nowPs: bigint): Promise<Cell[][]> {
    const hash = (text: string): string => `LEFT(SHA2(CONCAT('${salt}', TRIM(${text})), 256), 8)`;
    const wanted = `TIMER_END <= ${nowPs} AND ${bytesOf("EVENT_NAME")} = 'statement/sql/select'
      AND NOT ${bytesOf("CURRENT_SCHEMA")} <=> '${MONITORING_SCHEMA}'`;
    return this.#session.queryArrays(`
      SELECT TIMER_END, THREAD_ID, IF(${wanted}, ${hash(TEXT)}, NULL), DIGEST, CURRENT_SCHEMA, TIMER_WAIT,
        (LENGTH(SQL_TEXT) > ${maxTextBytes - 8}) + 2 * (WARNINGS > 0) + 4 * (ERRORS > 0)
          + 8 * (NESTING_EVENT_TYPE <=> 'TRANSACTION'),
        IF(LOCATE('*/', ${TEXT}), ${hash(BARE_TEXT)}, NULL)
      FROM events_statements_history_long WHERE TIMER_END > ${sincePs}`);
  }

  async #group(
    rows: readonly Cell[][],
    timeOf: (endPs: Cell | undefined) => number,
  ): Promise<StatementSample["statements"]> {
    const selects = rows.filter(([, , key, digest]) => key && digest);
    const clients = await this.#readClients(new Set(selects.map(([, threadId]) => threadId)));
    const byDigest = Map.groupBy(selects, ([, , , digest, schema]) => keyOf(schema, digest));
    return [...byDigest].map(([name, group]) => ({
      ...variantOf(name),
      executions: group.map(([endPs, threadId, key, , , durationPs, flags, bareKey]): Execution => {
        const [, account = null, clientHost = null] = clients.get(threadId) ?? [];
        const has = (flag: number): boolean => (Number(flags) & flag) !== 0;
        return {
          atMs: timeOf(endPs),
          durationMs: Number(durationPs) / PS_PER_MS,
          key: Number.parseInt(key ?? "", 16),
          bareKey: Number.parseInt(bareKey ?? key ?? "", 16),
          account,
          clientHost,
          cut: has(1),
          warned: has(2),
          failed: has(4),
          inTransaction: has(8),
        };
      }),
    }));
  }

  /** Read afresh each time, because a proxy hands its connections from one account to another. */
  async #readClients(threadIds: ReadonlySet<Cell | undefined>): Promise<Map<Cell | undefined, Cell[]>> {
    if (threadIds.size === 0) return new Map();
    const rows = await this.#session.queryArrays(
      `SELECT THREAD_ID, PROCESSLIST_USER, PROCESSLIST_HOST FROM threads WHERE THREAD_ID IN (${[...threadIds].map(toBigInt)})`,
    );
    return new Map(rows.map((row) => [row[0], row]));
  }

  async #readTableWrites(): Promise<Map<string, number> | null> {
    if (performance.now() - this.#tablesReadAtMs < TABLES_EVERY_MS) return null;
    this.#tablesReadAtMs = performance.now();
    const rows = await this.#session.queryArrays(`
      SELECT LOWER(CONCAT(OBJECT_SCHEMA, '.', OBJECT_NAME)), COUNT_WRITE FROM table_io_waits_summary_by_table
      WHERE COUNT_STAR > 0 AND OBJECT_TYPE = 'TABLE'`);
    return new Map(rows.map(([table, writes]) => [table ?? "", Number(writes)]));
  }

  async #cpuMsSince(threadId: string, eventId: Cell | undefined): Promise<number> {
    if (!this.#server.hasCpuTime) return 0;
    const [[cpuPs] = []] = await this.#session.queryArrays(
      `SELECT SUM(CPU_TIME) FROM events_statements_history WHERE THREAD_ID = ${threadId} AND EVENT_ID >= ${toBigInt(eventId)}`,
    );
    return Number(cpuPs) / PS_PER_MS;
  }
}

import { setTimeout as sleep } from "node:timers/promises";
import { type NodeTarget, ProblemError } from "@cachedeck/core/fleet/node";
import { compareRows, judgeCold, phaseOf, TRIAL_LIMITS, type TrialResult } from "@cachedeck/core/trials/result";
import { StatementError } from "../wire/failures.ts";
import { type Cell, openSession, type Session } from "../wire/session.ts";
import { CONNECT_TIMEOUT_MS, refuseWriter } from "./account.ts";
import { openMeter, spent } from "./meter.ts";
import type { TrialProxy } from "./proxies.ts";

/** How long the server's other reads are watched before the first run. */
const QUIET_MS = 300;
/** A deep cache or a background fill may not hit at once. */
const MAX_FILLS = 3;

/** A node as the trial's account reaches it, and as Cachedeck's own does. */
export interface TrialNode {
  client: NodeTarget;
  own: NodeTarget;
}

export interface TrialPlan {
  statement: string;
  repeats: number;
  timeLimitMs: number;
  backend: TrialNode;
  proxy: (TrialNode & { engine: TrialProxy }) | null;
}

/** Runs one trial. `result` holds whatever has been measured so far, and stays valid if `run` throws. */
export class Trial {
  readonly result: TrialResult;
  readonly #plan: TrialPlan;
  readonly #signal: AbortSignal;
  readonly #endMs: number;
  readonly #sessions: Session[] = [];
  /** The backend's id for our connection, while a statement of the trial is running on it. */
  #busyId: number | null = null;

  constructor(plan: TrialPlan, named: Pick<TrialResult, "backend" | "proxy" | "notes">, signal: AbortSignal) {
    this.#plan = plan;
    this.#signal = signal;
    this.#endMs = performance.now() + plan.timeLimitMs;
    this.result = { ...named, first: null, warm: null, cached: null, cold: null, rows: null, match: null, plan: null };
  }

  /** Aborting the signal stops the statement on the server, and throws the signal's reason. */
  async run(): Promise<void> {
    const closeAll = async (): Promise<unknown> => Promise.all(this.#sessions.map((session) => session.close()));
    this.#signal.addEventListener("abort", closeAll);
    try {
      const rerun = await this.#onBackend();
      if (this.#plan.proxy) await this.#throughProxy(this.#plan.proxy, rerun).catch((error) => this.#excuse(error));
    } catch (error) {
      await this.#killStatement();
      this.#signal.throwIfAborted();
      throw error;
    } finally {
      this.#signal.removeEventListener("abort", closeAll);
      await closeAll();
    }
  }

  async #open(target: NodeTarget): Promise<Session> {
    const timeoutMs = this.#plan.timeLimitMs + CONNECT_TIMEOUT_MS;
    const session = await openSession(target, { timeoutMs, maxAnswerBytes: TRIAL_LIMITS.answerBytes });
    this.#sessions.push(session);
    this.#signal.throwIfAborted();
    return session;
  }

  /** MySQL may carry on with a statement whose client has gone. An account may always kill its own. */
  async #killStatement(): Promise<void> {
    if (this.#busyId === null) return;
    const session = await openSession(this.#plan.backend.client, { timeoutMs: CONNECT_TIMEOUT_MS }).catch(() => null);
    await session?.execute(`KILL ${this.#busyId}`).catch(() => {});
    await session?.close();
  }

  /** Times `sql` up to `count` times, stopping early where one more would pass `untilMs`. */
  async #time(
    session: Session,
    sql: string,
    count: number,
    untilMs: number,
    afterRun?: () => Promise<void>,
  ): Promise<{ elapsedMs: number[]; rows: Cell[][] }> {
    const elapsedMs: number[] = [];
    let rows: Cell[][];
    do {
      const startMs = performance.now();
      rows = await session.queryArrays(sql);
      elapsedMs.push(performance.now() - startMs);
      await afterRun?.();
    } while (elapsedMs.length < count && performance.now() + Math.max(...elapsedMs) < untilMs);
    return { elapsedMs, rows };
  }

  /** Returns the function that asks the backend once more. */
  async #onBackend(): Promise<() => Promise<Cell[][]>> {
    const { statement, repeats, timeLimitMs, backend, proxy } = this.#plan;
    const { result } = this;
    const session = await this.#open(backend.client);
    await refuseWriter(session, backend.client);
    // The server keeps the limit too, in case this process dies.
    await session.execute(
      session.serverVersion.includes("MariaDB")
        ? `SET SESSION max_statement_time = ${timeLimitMs / 1000}, query_cache_type = OFF`
        : `SET SESSION max_execution_time = ${timeLimitMs}`,
    );
    const connectionId = Number((await session.queryArrays("SELECT CONNECTION_ID()"))[0]?.[0]);
    const own = { ...backend.own, schema: "performance_schema" };
    const meter = await openMeter(await this.#open(own), own, connectionId);
    result.notes.push(...meter.limits);

    const quiet = await meter.read();
    await sleep(QUIET_MS);
    const start = await meter.read();
    this.#busyId = connectionId;
    const first = await this.#time(session, statement, 1, 0);
    const middle = await meter.read((start.selects ?? 0) + 1);
    result.first = phaseOf(first.elapsedMs, spent(start, middle));
    result.rows = first.rows.length;
    const others = spent(quiet, start).pagesRead;
    if (others !== null && result.first.pagesRead !== null) {
      const pages = { pages: result.first.pagesRead, overMs: middle.atMs - start.atMs };
      result.cold = judgeCold(pages, { pages: others, overMs: start.atMs - quiet.atMs });
    }
    if (others) result.notes.push("Other work was reading from disk too, and pages are counted for the whole server.");

    const untilMs = performance.now() + (this.#endMs - performance.now()) * (proxy ? 0.4 : 0.8);
    const warm = await this.#time(session, statement, repeats, untilMs);
    const runs = warm.elapsedMs.length;
    result.warm = phaseOf(warm.elapsedMs, spent(middle, await meter.read((middle.selects ?? 0) + runs)));
    if (runs < repeats) result.notes.push(`The time limit left room for ${runs} of ${repeats} warm runs.`);

    // Only the count: a warning's text can quote a row.
    if (Number((await session.queryArrays("SHOW COUNT(*) WARNINGS"))[0]?.[0]) > 0) {
      result.notes.push("The statement gave warnings, as it does when a value is of the wrong type.");
    }

    // Last, because planning reads pages too.
    await session.query(`EXPLAIN ${statement}`).then(
      (rows) => {
        result.plan = { columns: Object.keys(rows[0] ?? {}), rows: rows.map((row) => Object.values(row)) };
      },
      (error: unknown) => {
        if (!(error instanceof StatementError)) throw error;
        result.notes.push(`There is no plan: ${error.serverMessage}`);
      },
    );
    return () => session.queryArrays(statement);
  }

  async #throughProxy(proxy: NonNullable<TrialPlan["proxy"]>, rerun: () => Promise<Cell[][]>): Promise<void> {
    const { statement, repeats, timeLimitMs } = this.#plan;
    const { result } = this;
    // A miss takes as long as a warm run, and one more run must be left for comparing the rows.
    const hasTime = (): boolean => performance.now() + 3 * (result.warm?.p50Ms ?? 0) < this.#endMs;
    if (!hasTime()) {
      result.notes.push("The time limit left no room for the cached case.");
      return;
    }
    const client = await this.#open(proxy.client);
    const openAdmin = (): Promise<Session> => this.#open(proxy.own);
    const path = await proxy.engine.open({ statement, timeLimitMs, user: proxy.client.user, client, openAdmin });
    const run = (count: number, untilMs: number): Promise<{ elapsedMs: number[]; rows: Cell[][] }> =>
      this.#time(client, path.sql, count, untilMs, path.afterRun);

    await run(1, 0);
    let before = 0;
    for (let fill = 0; fill < MAX_FILLS && before === 0; fill++) {
      await run(1, 0);
      before = await path.hits(1);
      if (!hasTime()) break;
    }
    if (before === 0) {
      result.notes.push(
        `${result.proxy} never answered from its cache, so there is no cached case. The result may be too large or come with a warning, or the values may not fit the cache.`,
      );
      return;
    }
    const { elapsedMs, rows } = await run(repeats, (performance.now() + this.#endMs) / 2);
    const misses = elapsedMs.length - ((await path.hits(before + elapsedMs.length)) - before);
    const cost = misses > 0 ? null : 0;
    result.cached = phaseOf(elapsedMs, { cpuMs: cost, rowsExamined: cost, pagesRead: cost });
    if (misses > 0) result.notes.push(`${misses} of the ${elapsedMs.length} cached runs missed, at an unknown cost.`);
    result.match = compareRows(await rerun(), rows);
  }

  /** A proxy that cannot be used costs the cached case, and not the rest. */
  #excuse(error: unknown): void {
    if (this.#signal.aborted || !(error instanceof ProblemError)) throw error;
    const denied = error.problem.code === "access-denied";
    const fix = denied ? "The proxy must know the trial account too." : error.problem.fix;
    this.result.notes.push(`The cached case could not be finished. ${error.problem.message} ${fix}`);
  }
}

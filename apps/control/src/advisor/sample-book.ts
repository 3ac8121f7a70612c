import { randomBytes } from "node:crypto";
import { ExecutionLog, trimLogs } from "@cachedeck/core/advisor/execution-log";
import {
  type Execution,
  guessClients,
  intersectSpans,
  type QuerySampling,
  type StatementSample,
  within,
} from "@cachedeck/core/advisor/sample";
import { ProblemError } from "@cachedeck/core/fleet/node";
import { isProxy } from "@cachedeck/core/fleet/topology";
import type { Period } from "@cachedeck/core/history/period";
import pLimit from "p-limit";
import type { ClusterContext } from "../cluster/task.ts";
import type { FleetNode } from "../fleet/node.ts";
import { Budget } from "./budget.ts";
import { Clients } from "./clients.ts";
import { Pace } from "./pace.ts";

export const HORIZON_MS = 600_000;
const WRITES_HORIZON_MS = 300_000;
/** The share of a backend's core that sampling may use. */
const BACKEND_BUDGET = 0.01;
/** What a read costs this process, as profiled. */
const COST_MS = { backend: 1, row: 0.004 };
/** For all the clusters of this process: about 25 MB. */
const MAX_EXECUTIONS = 800_000;
/** More would make a forecast slower and no better. */
const MAX_EXECUTIONS_OF_A_QUERY = 60_000;

const budget = new Budget(0.03);
/** Rounds fall at the same moment in every cluster, and a read can hold 10,000 rows from each backend. */
const inTurn = pLimit(2);
const books = new Set<SampleBook>();

export interface Demand {
  /** The last round in which a proxy had a call. */
  lastCallMs: number;
  /** A first forecast or a diagnosis is waiting. */
  urgent: boolean;
  isWanted(queryId: number): boolean;
}

interface Backend {
  spans: Period[];
  /** The older and the newer end of the period that write rates are taken over. */
  writes: { atMs: number; rows: Map<string, number> }[];
}

/** The last minutes of a cluster's selects, as hashes. They are held in memory only, and the salt with them. */
export class SampleBook {
  readonly pace: Pace;
  readonly #context: ClusterContext;
  readonly #salt = randomBytes(16);
  readonly #logs = new Map<number, ExecutionLog>();
  readonly #clients = new Clients();
  #backends = new Map<number, Backend>();
  #spans: Period[] = [];
  #readAtMs = 0;
  #affordableAtMs = 0;
  #held = 0;

  constructor(context: ClusterContext) {
    this.#context = context;
    this.pace = new Pace(context.pollIntervalMs);
    books.add(this);
    context.signal.addEventListener("abort", () => books.delete(this), { once: true });
  }

  /** When the oldest sample begins. `null` while no backend is sampled. */
  get sinceMs(): number | null {
    return this.#spans[0]?.fromMs ?? null;
  }

  /** Whether the backends have been asked yet. */
  get opened(): boolean {
    return this.#readAtMs > 0;
  }

  /** How many addresses selects have come from. */
  get clientHosts(): number {
    return this.#clients.hosts;
  }

  /**
   * Reads all backends at one moment, since only time that all of them cover counts. Does nothing unless a proxy has
   * had a call since the last read, and both the costliest backend and this process can afford another.
   */
  async read({ lastCallMs, urgent, isWanted }: Demand): Promise<void> {
    const startedAtMs = Date.now();
    if (startedAtMs < this.#affordableAtMs) return;
    if (lastCallMs <= this.#readAtMs) return this.#forget(startedAtMs - HORIZON_MS);
    if (!urgent && !this.pace.isDue(startedAtMs)) return;
    this.#affordableAtMs = Infinity;
    let samples = new Map<number, StatementSample>();
    try {
      samples = await inTurn(() => this.#readAll(isWanted));
      this.#readAtMs = startedAtMs;
      this.#forget(Date.now() - HORIZON_MS);
    } finally {
      const ownCostMs = samples.values().reduce((sum, { rows }) => sum + COST_MS.backend + rows * COST_MS.row, 0);
      const restMs = Math.max(0, ...samples.values().map(({ costMs }) => costMs / BACKEND_BUDGET));
      this.#affordableAtMs = Math.max(budget.charge(ownCostMs, startedAtMs), startedAtMs + restMs);
      this.pace.noteRead(startedAtMs, samples);
    }
  }

  samplingOf(queryId: number, fromMs: number): QuerySampling {
    const log = this.#logs.get(queryId);
    const executions = log?.readAfter(fromMs, (number) => this.#clients.find(number)) ?? [];
    const period = { fromMs: Math.max(fromMs, log?.sinceMs ?? 0), toMs: Infinity };
    return within({ executions: guessClients(executions), spans: this.#spans }, [period]);
  }

  /** The share of a query's sample that is newer than `atMs`. */
  shareAfter(queryId: number, atMs: number): number {
    const log = this.#logs.get(queryId);
    return log?.length ? log.countAfter(atMs) / log.length : 0;
  }

  /** When the newest sample ends. */
  get untilMs(): number {
    return this.#spans.at(-1)?.toMs ?? 0;
  }

  /** Replicas apply the same rows again, so the busiest backend speaks for the cluster. */
  writesPerSecond(tables: readonly string[]): number | null {
    const rates = [...this.#backends.values()].flatMap(({ writes }) => {
      const [first, last] = [writes[0], writes.at(-1)];
      if (!first || !last || first === last || !tables.every((table) => last.rows.has(table))) return [];
      const rows = tables.map((table) => Math.max(0, (last.rows.get(table) ?? 0) - (first.rows.get(table) ?? 0)));
      return [(rows.reduce((sum, each) => sum + each, 0) * 1000) / (last.atMs - first.atMs)];
    });
    return rates.length > 0 ? Math.max(...rates) : null;
  }

  async #readAll(isWanted: (queryId: number) => boolean): Promise<Map<number, StatementSample>> {
    const nodes = this.#context.nodes().filter((node) => node.health === "up" && !isProxy(node));
    const answers = await Promise.all(nodes.map(async (node) => ({ node, sample: await this.#sample(node) })));
    const before = this.#backends;
    const fresh = new Map<number, Execution[]>();
    this.#backends = new Map();
    for (const { node, sample } of answers) {
      if (!sample) continue;
      const backend = before.get(node.id) ?? { spans: [], writes: [] };
      // A new connection reads some of the ring a second time.
      const fromMs = Math.max(sample.fromMs, backend.spans.at(-1)?.toMs ?? 0);
      this.#backends.set(node.id, extended(backend, { ...sample, fromMs }));
      for (const { schema, digest, executions } of sample.statements) {
        const queryId = this.#context.queryOfBackendDigest(schema, digest);
        if (queryId === undefined) continue;
        const unseen = isWanted(queryId) ? executions.filter(({ atMs }) => atMs >= fromMs) : [];
        fresh.set(queryId, fresh.get(queryId)?.concat(unseen) ?? unseen);
      }
    }
    const covered = [...this.#backends.values()].map(({ spans }) => spans);
    this.#spans = covered.length > 0 ? covered.reduce(intersectSpans) : [];

    const nowMs = Date.now();
    for (const [queryId, executions] of fresh) {
      const log = this.#logs.get(queryId) ?? new ExecutionLog();
      this.#logs.set(queryId, log);
      executions.sort((a, b) => a.atMs - b.atMs);
      if (isWanted(queryId)) log.append(executions, (client) => this.#clients.numberOf(client, nowMs));
      else log.keepAfter(this.untilMs);
      log.keepLast(MAX_EXECUTIONS_OF_A_QUERY);
    }
    return new Map(answers.flatMap(({ node, sample }) => (sample ? [[node.id, sample]] : [])));
  }

  async #sample(node: FleetNode): Promise<StatementSample | null> {
    try {
      return await node.use(async (connection) =>
        connection.role === "backend" ? connection.sample(this.#salt) : null,
      );
    } catch (error) {
      if (!(error instanceof ProblemError)) throw error;
      this.#context.log.debug({ node: node.name, code: error.problem.code }, "sampling failed");
      return null;
    }
  }

  #forget(beforeMs: number): void {
    this.#spans = intersectSpans(this.#spans, [{ fromMs: beforeMs, toMs: Infinity }]);
    this.#clients.forget(beforeMs);
    this.#held = 0;
    for (const [queryId, log] of this.#logs) {
      log.keepAfter(beforeMs);
      if (log.length === 0 && log.sinceMs <= beforeMs) this.#logs.delete(queryId);
      this.#held += log.length;
    }
    // The smallest books come first, so that what they leave goes to the others.
    let left = MAX_EXECUTIONS;
    for (const [place, book] of [...books].sort((a, b) => a.#held - b.#held).entries()) {
      const limit = Math.floor(left / (books.size - place));
      if (book.#held > limit) trimLogs([...book.#logs.values()], limit);
      book.#held = Math.min(book.#held, limit);
      left -= book.#held;
    }
  }
}

function extended({ spans, writes }: Backend, { fromMs, toMs, tableWrites }: StatementSample): Backend {
  const last = spans.at(-1);
  if (last?.toMs === fromMs) last.toMs = Math.max(toMs, fromMs);
  else spans.push({ fromMs, toMs });
  if (tableWrites) {
    const [first, second] = writes;
    const next = { atMs: toMs, rows: tableWrites };
    const moveOn = second && toMs - second.atMs > WRITES_HORIZON_MS / 2;
    writes = first && second ? (moveOn ? [second, next, next] : [first, second, next]) : [first ?? next, next];
  }
  return { spans: intersectSpans(spans, [{ fromMs: toMs - HORIZON_MS, toMs: Infinity }]), writes };
}

import { randomBytes } from "node:crypto";
import {
  type Execution,
  intersectSpans,
  type QuerySampling,
  type Span,
  type StatementSample,
  within,
} from "@cachedeck/core/advisor/sample";
import { ProblemError } from "@cachedeck/core/fleet/node";
import { isProxy } from "@cachedeck/core/fleet/topology";
import type { ClusterContext } from "../cluster/task.ts";
import type { FleetNode } from "../fleet/node.ts";

export const HORIZON_MS = 600_000;
const MAX_EXECUTIONS = 200_000;
/** The share of a backend's core that sampling may use. */
const BUDGET = 0.01;
const WRITES_HORIZON_MS = 300_000;

interface Kept {
  executions: Execution[];
  /** Earlier executions were dropped to save memory. */
  sinceMs: number;
}

interface Backend {
  spans: Span[];
  /** The older and the newer end of the period that write rates are taken over. */
  writes: { atMs: number; rows: Map<string, number> }[];
}

/** The last minutes of a cluster's selects, as hashes. They are held in memory only, and the salt with them. */
export class SampleBook {
  readonly #context: ClusterContext;
  readonly #salt = randomBytes(16);
  readonly #queries = new Map<number, Kept>();
  readonly #hostsSeenAtMs = new Map<string, number>();
  #backends = new Map<number, Backend>();
  #spans: Span[] = [];
  #dueAtMs = 0;

  constructor(context: ClusterContext) {
    this.#context = context;
  }

  /** When the oldest sample begins. `null` while no backend is sampled. */
  get sinceMs(): number | null {
    return this.#spans[0]?.fromMs ?? null;
  }

  /** How many addresses selects have come from. */
  get clientHosts(): number {
    return this.#hostsSeenAtMs.size;
  }

  /** Reads all backends at one moment, when the costliest can afford it: only time that all of them cover counts. */
  async read(): Promise<void> {
    const startedAtMs = Date.now();
    if (startedAtMs < this.#dueAtMs) return;
    this.#dueAtMs = Infinity;
    let costMs = 0;
    try {
      const nodes = this.#context.nodes().filter((node) => node.health === "up" && !isProxy(node));
      const samples = await Promise.all(nodes.map(async (node) => ({ node, sample: await this.#sample(node) })));
      const before = this.#backends;
      this.#backends = new Map();
      for (const { node, sample } of samples) {
        if (!sample) continue;
        costMs = Math.max(costMs, sample.costMs);
        this.#backends.set(node.id, this.#add(before.get(node.id) ?? { spans: [], writes: [] }, sample));
      }
      this.#forget(Date.now() - HORIZON_MS);
    } finally {
      this.#dueAtMs = startedAtMs + costMs / BUDGET;
    }
  }

  samplingOf(queryId: number, fromMs: number): QuerySampling {
    const { executions = [], sinceMs = 0 } = this.#queries.get(queryId) ?? {};
    executions.sort((a, b) => a.atMs - b.atMs);
    return within({ executions, spans: this.#spans }, [{ fromMs: Math.max(fromMs, sinceMs), toMs: Infinity }]);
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

  #add({ spans, writes }: Backend, { toMs, statements, tableWrites, ...sample }: StatementSample): Backend {
    const last = spans.at(-1);
    // A new connection reads some of the ring a second time.
    const fromMs = Math.max(sample.fromMs, last?.toMs ?? 0);
    if (last?.toMs === fromMs) last.toMs = Math.max(toMs, fromMs);
    else spans.push({ fromMs, toMs });
    for (const { schema, digest, executions } of statements) {
      const queryId = this.#context.queryOfBackendDigest(schema, digest);
      if (queryId === undefined) continue;
      const kept = this.#queries.get(queryId) ?? { executions: [], sinceMs: 0 };
      this.#queries.set(queryId, kept);
      for (const execution of executions.filter(({ atMs }) => atMs >= fromMs)) {
        kept.executions.push(execution);
        if (execution.clientHost !== null) this.#hostsSeenAtMs.set(execution.clientHost, toMs);
      }
    }
    if (tableWrites) {
      const [first, second] = writes;
      const next = { atMs: toMs, rows: tableWrites };
      const moveOn = second && toMs - second.atMs > WRITES_HORIZON_MS / 2;
      writes = first && second ? (moveOn ? [second, next, next] : [first, second, next]) : [first ?? next, next];
    }
    return { spans: intersectSpans(spans, [{ fromMs: toMs - HORIZON_MS, toMs: Infinity }]), writes };
  }

  #forget(beforeMs: number): void {
    const covered = [...this.#backends.values()].map(({ spans }) => spans);
    this.#spans = covered.length > 0 ? covered.reduce(intersectSpans) : [];
    for (const [host, atMs] of this.#hostsSeenAtMs) if (atMs < beforeMs) this.#hostsSeenAtMs.delete(host);
    let total = 0;
    for (const [queryId, kept] of this.#queries) {
      if ((kept.executions[0]?.atMs ?? 0) < beforeMs)
        kept.executions = kept.executions.filter(({ atMs }) => atMs >= beforeMs);
      if (kept.executions.length === 0) this.#queries.delete(queryId);
      total += kept.executions.length;
    }
    // The busiest queries give way, since a short sample says enough about them.
    while (total > MAX_EXECUTIONS) {
      const largest = this.#queries.values().reduce((a, b) => (b.executions.length > a.executions.length ? b : a));
      const dropped = largest.executions
        .sort((a, b) => a.atMs - b.atMs)
        .splice(0, Math.ceil(largest.executions.length / 4));
      largest.sinceMs = dropped.at(-1)?.atMs ?? 0;
      total -= dropped.length;
    }
  }
}

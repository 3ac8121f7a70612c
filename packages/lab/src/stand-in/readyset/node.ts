import type { Address } from "@cachedeck/core/fleet/node";
import type { Login } from "../wire/listener.ts";
import type { Caches } from "./caches.ts";
import type { Shape } from "./shape.ts";

const WINDOW_MS = 60_000;
const MAX_RECENT = 2000;

const QUANTILES = { min_us: 0, max_us: 1, p50_us: 0.5, p90_us: 0.9, p95_us: 0.95, p99_us: 0.99, p999_us: 0.999 };

/** Totals since the start, and quantiles of the last minute, which read 0 when it was idle. */
export class Timings {
  count = 0;
  #totalUs = 0;
  readonly #recent: { atMs: number; us: number }[] = [];

  add(startedAtMs: number): void {
    const us = Math.round((performance.now() - startedAtMs) * 1000);
    this.count += 1;
    this.#totalUs += us;
    if (this.#recent.push({ atMs: Date.now(), us }) > MAX_RECENT) this.#recent.shift();
  }

  summary(): Record<string, number> {
    const recent = this.#recent.filter(({ atMs }) => Date.now() - atMs < WINDOW_MS);
    const sorted = Float64Array.from(recent, ({ us }) => us).sort();
    const quantile = (share: number): number => sorted[Math.floor(share * (sorted.length - 1))] ?? 0;
    return {
      total_count: this.count,
      total_us: this.#totalUs,
      avg_us: this.#totalUs / this.count,
      ...Object.fromEntries(Object.entries(QUANTILES).map(([name, share]) => [name, quantile(share)])),
      last_executed_s: Math.floor((this.#recent.at(-1)?.atMs ?? 0) / 1000),
    };
  }
}

/** What is known of one query id. It outlives the query's caches, but not a restart. */
export interface QueryRecord {
  shape: Shape;
  /** As in the list of proxied queries. `null` when the query is not in it. */
  support: string | null;
  hits: number;
  misses: number;
  refreshes: number;
  cached: Timings;
  upstream: Timings;
}

export interface ReadysetNode {
  backend: Address;
  /** The node's own account on the backend, for refreshes. */
  account: Pick<Login, "user" | "password">;
  caches: Caches;
  queries: Map<string, QueryRecord>;
  clients: Set<Login>;
  startedAtMs: number;
  inMaintenance: boolean;
}

export function recordOf({ queries }: ReadysetNode, shape: Shape): QueryRecord {
  const record = queries.get(shape.id) ?? {
    shape,
    support: null,
    hits: 0,
    misses: 0,
    refreshes: 0,
    cached: new Timings(),
    upstream: new Timings(),
  };
  queries.set(shape.id, record);
  return record;
}

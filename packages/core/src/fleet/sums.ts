import type { Histogram, QuerySample } from "../history/sample.ts";
import type { BackendDelta, ProxyDelta } from "./poll.ts";
import type { Counting } from "./topology.ts";

/** Sums the deltas of a cluster's nodes into one sample for each query. */
export class QuerySums {
  readonly #samples = new Map<number, QuerySample>();

  get samples(): QuerySample[] {
    return [...this.#samples.values()];
  }

  /** A call is counted where it ends: at the proxy that answers it, or at the last one before the database. */
  addProxy(queryId: number, delta: ProxyDelta, { forwardingRoutes, countedInFront }: Counting): void {
    const sample = this.#sample(queryId);
    const forwarded = forwardingRoutes.has(delta.route);
    sample.hits += delta.hits;
    sample.refreshes += delta.refreshes;
    sample.bypasses += delta.bypasses;
    if (!forwarded) sample.doubtful += delta.doubtful;
    if (countedInFront) return;
    sample.calls += delta.hits + (forwarded ? 0 : delta.misses);
    sample.callTimeUs += (delta.hitTimeUs ?? 0) + (forwarded ? 0 : delta.missTimeUs);
  }

  /** `direct`: the cluster has no proxy, so executions are the calls. */
  addBackend(queryId: number, delta: BackendDelta, direct: boolean): void {
    const sample = this.#sample(queryId);
    sample.executions += delta.executions;
    sample.backendTimeUs += delta.timeUs;
    sample.rowsSent += delta.rowsSent;
    sample.rowsExamined += delta.rowsExamined;
    sample.errors += delta.errors;
    if (delta.cpuUs !== null) {
      sample.cpuUs += delta.cpuUs;
      sample.cpuExecutions += delta.executions;
    }
    if (direct) {
      sample.calls += delta.executions;
      sample.callTimeUs += delta.timeUs;
    }
    if (delta.histogram) {
      const sum: Histogram = sample.histogram ?? new Map();
      for (const [bucket, count] of delta.histogram) sum.set(bucket, (sum.get(bucket) ?? 0) + count);
      sample.histogram = sum;
    }
  }

  #sample(queryId: number): QuerySample {
    let sample = this.#samples.get(queryId);
    if (!sample) {
      sample = {
        queryId,
        calls: 0,
        hits: 0,
        doubtful: 0,
        bypasses: 0,
        refreshes: 0,
        callTimeUs: 0,
        executions: 0,
        backendTimeUs: 0,
        cpuUs: 0,
        cpuExecutions: 0,
        rowsSent: 0,
        rowsExamined: 0,
        errors: 0,
        histogram: null,
      };
      this.#samples.set(queryId, sample);
    }
    return sample;
  }
}

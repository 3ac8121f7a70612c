import type { Distribution } from "./distribution.ts";
import { packRecords, type Records } from "./records.ts";
import {
  NODE_COUNTERS,
  NODE_GAUGES,
  type NodeCounters,
  type NodeGauges,
  type NodeSample,
  type PlacementSample,
  type QueryCounts,
  type QuerySample,
  type SampleBatch,
} from "./sample.ts";
import { Tally } from "./tally.ts";

/*
 * Where each sum sits in a stored tally. Stored data depends on every index here, and on the order of NODE_COUNTERS
 * and NODE_GAUGES: a new sum takes a free index, and any other change needs a new LAYOUT_VERSION.
 */
export const LAYOUT_VERSION = 1;

/** A cluster's key is 0, a node's its id, and a query's or a placement's the query's id. The tables store the index. */
export const RECORD_KINDS = ["query", "cluster", "node", "placement"] as const;
export type RecordKind = (typeof RECORD_KINDS)[number];
export type RecordsByKind = Record<RecordKind, Records>;
export const CLUSTER_KEY = 0;

/** The rarely used sums come last, so that leaving them out costs one skip. */
export const COUNT_INDEX = {
  calls: 0,
  callTimeUs: 1,
  hits: 2,
  executions: 3,
  backendTimeUs: 4,
  cpuExecutions: 5,
  cpuUs: 6,
  rowsSent: 7,
  rowsExamined: 8,
  errors: 9,
  doubtful: 10,
  bypasses: 11,
  refreshes: 12,
} as const satisfies Record<keyof QueryCounts, number>;
const COUNT_PLACES = Object.entries(COUNT_INDEX) as [keyof QueryCounts, number][];
export const HISTOGRAM_START = 24;
const LAST_HISTOGRAM_BUCKET = 449;

/** A node has two sums for each name: the milliseconds measured, then the increase or the level × milliseconds. */
const GAUGES_START = 128;

export interface QueryTotals {
  counts: QueryCounts;
  distribution: Distribution;
}

export interface NodeTotals {
  /** Increases. */
  counters: NodeCounters;
  /** Increases per second measured. */
  rates: NodeCounters;
  /** Means over the time measured. */
  gauges: NodeGauges;
}

export type PlacementTotals = Omit<PlacementSample, "queryId">;

export function byKind<Value>(make: (kind: RecordKind) => Value): Record<RecordKind, Value> {
  return { query: make("query"), cluster: make("cluster"), node: make("node"), placement: make("placement") };
}

function whole(value: number): number {
  return value > 0 && Number.isFinite(value) ? Math.round(value) : 0;
}

function addQuery(tally: Tally, sample: QuerySample): void {
  for (const [name, index] of COUNT_PLACES) tally.add(index, whole(sample[name]));
  for (const [bucket, count] of sample.histogram ?? []) {
    tally.add(HISTOGRAM_START + Math.min(whole(bucket), LAST_HISTOGRAM_BUCKET), whole(count));
  }
}

function addNode(tally: Tally, { counters, gauges }: NodeSample, lengthMs: number): void {
  const addPair = (index: number, value: number | undefined, weight: number): void => {
    if (value === undefined) return;
    tally.add(index, lengthMs);
    tally.add(index + 1, whole(value * weight));
  };
  for (const [place, name] of NODE_COUNTERS.entries()) addPair(2 * place, counters[name], 1);
  for (const [place, name] of NODE_GAUGES.entries()) addPair(GAUGES_START + 2 * place, gauges[name], lengthMs);
}

function addPlacement(tally: Tally, { nodeId, calls, hits }: PlacementSample): void {
  tally.add(2 * nodeId, whole(calls - hits));
  tally.add(2 * nodeId + 1, whole(hits));
}

function packBy<Sample>(
  samples: readonly Sample[],
  keyOf: (sample: Sample) => number,
  add: (tally: Tally, sample: Sample) => void,
): Records {
  const tally = new Tally();
  return packRecords((put) => {
    for (const [key, group] of [...Map.groupBy(samples, keyOf)].sort(([a], [b]) => a - b)) {
      tally.clear();
      for (const sample of group) add(tally, sample);
      put(key, tally);
    }
  });
}

export function packBatch({ queries, nodes, placements }: SampleBatch, lengthMs: number): RecordsByKind {
  return {
    query: packBy(queries, (sample) => sample.queryId, addQuery),
    cluster: packBy(queries, () => CLUSTER_KEY, addQuery),
    node: packBy(
      nodes,
      (sample) => sample.nodeId,
      (tally, sample) => addNode(tally, sample, lengthMs),
    ),
    placement: packBy(placements, (sample) => sample.queryId, addPlacement),
  };
}

function countsFrom(sumOf: (index: number) => number): QueryCounts {
  return {
    calls: sumOf(COUNT_INDEX.calls),
    callTimeUs: sumOf(COUNT_INDEX.callTimeUs),
    hits: sumOf(COUNT_INDEX.hits),
    executions: sumOf(COUNT_INDEX.executions),
    backendTimeUs: sumOf(COUNT_INDEX.backendTimeUs),
    cpuExecutions: sumOf(COUNT_INDEX.cpuExecutions),
    cpuUs: sumOf(COUNT_INDEX.cpuUs),
    rowsSent: sumOf(COUNT_INDEX.rowsSent),
    rowsExamined: sumOf(COUNT_INDEX.rowsExamined),
    errors: sumOf(COUNT_INDEX.errors),
    doubtful: sumOf(COUNT_INDEX.doubtful),
    bypasses: sumOf(COUNT_INDEX.bypasses),
    refreshes: sumOf(COUNT_INDEX.refreshes),
  };
}

export const NO_COUNTS = countsFrom(() => 0);
export const NO_TOTALS: QueryTotals = { counts: NO_COUNTS, distribution: [] };

export function unpackCounts(tally: Tally): QueryCounts {
  return countsFrom((index) => tally.get(index));
}

export function unpackQuery(tally: Tally): QueryTotals {
  return { counts: unpackCounts(tally), distribution: tally.from(HISTOGRAM_START) };
}

export function unpackNode(tally: Tally): NodeTotals {
  const totals: NodeTotals = { counters: {}, rates: {}, gauges: {} };
  for (const [place, name] of NODE_COUNTERS.entries()) {
    const measuredMs = tally.get(2 * place);
    if (measuredMs === 0) continue;
    const increase = tally.get(2 * place + 1);
    totals.counters[name] = increase;
    totals.rates[name] = (increase * 1000) / measuredMs;
  }
  for (const [place, name] of NODE_GAUGES.entries()) {
    const measuredMs = tally.get(GAUGES_START + 2 * place);
    if (measuredMs > 0) totals.gauges[name] = tally.get(GAUGES_START + 2 * place + 1) / measuredMs;
  }
  return totals;
}

export function unpackPlacements(tally: Tally): PlacementTotals[] {
  const nodeIds = new Set<number>();
  tally.forEach((_, index) => {
    nodeIds.add(index >> 1);
  });
  return [...nodeIds].map((nodeId) => {
    const hits = tally.get(2 * nodeId + 1);
    return { nodeId, calls: tally.get(2 * nodeId) + hits, hits };
  });
}

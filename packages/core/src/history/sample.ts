/** Counts by MySQL's duration bucket: bucket n ends at 10 µs × 10^(n/50). Empty buckets are left out. */
export type Histogram = Map<number, number>;

/** Sums for one query over one period. Every field adds up across time and nodes. */
export interface QueryCounts {
  /** Counted once, however many proxies a call passed through. */
  calls: number;
  hits: number;
  /** Calls counted as misses that may have been hits or mere prepares. */
  doubtful: number;
  bypasses: number;
  refreshes: number;
  /** Time that the calls took, as the proxies saw it. */
  callTimeUs: number;
  executions: number;
  backendTimeUs: number;
  cpuUs: number;
  /** The executions that `cpuUs` covers: fewer than `executions` while CPU timing is off on some backend. */
  cpuExecutions: number;
  rowsSent: number;
  rowsExamined: number;
  errors: number;
}

export interface QuerySample extends QueryCounts {
  queryId: number;
  histogram: Histogram | null;
}

/** What one proxy did for one cached query. */
export interface PlacementSample {
  queryId: number;
  nodeId: number;
  calls: number;
  hits: number;
}

export const NODE_COUNTERS = [
  "queries",
  "hits",
  /** On a proxy: cache lookups, stores and evictions. */
  "cacheLookups",
  "cacheStores",
  "cacheEvictions",
  "bypasses",
  /** On a backend. */
  "selects",
  "cpuUs",
  "pagesRead",
  "preparedExecutions",
  "preparedTimeUs",
  /** The server's own query cache; its hits, stores and evictions use the names above. */
  "cacheInvalidations",
  "cacheLockWaitUs",
  "selectTimeUs",
  "selectRowsExamined",
] as const;

export const NODE_GAUGES = [
  "connections",
  "cacheBytes",
  "cacheLimitBytes",
  "cacheEntries",
  "cpuCores",
  "replicaLagS",
  "replicationLagBytes",
  "bufferPoolBytes",
  "bufferPoolUsedBytes",
] as const;

/** Increases over a period. A name that is absent was not measured. */
export type NodeCounters = Partial<Record<(typeof NODE_COUNTERS)[number], number>>;
/** Levels at one moment. A name that is absent was not measured. */
export type NodeGauges = Partial<Record<(typeof NODE_GAUGES)[number], number>>;

export interface NodeSample {
  nodeId: number;
  counters: NodeCounters;
  gauges: NodeGauges;
}

/** What a cluster did between two polls. After an outage the period is long, and the store spreads it out. */
export interface SampleBatch {
  clusterId: number;
  fromMs: number;
  toMs: number;
  queries: QuerySample[];
  placements: PlacementSample[];
  nodes: NodeSample[];
}

import type { NodeCounters, NodeGauges } from "@cachedeck/core/history/sample";
import type { Series } from "#ui/chart/series.ts";
import {
  type Format,
  formatBytes,
  formatCores,
  formatMs,
  formatNumber,
  formatPercent,
  formatRate,
} from "#ui/format.ts";

export interface Reading {
  /** Per second. */
  rates: NodeCounters;
  gauges: NodeGauges;
}

type Counter = keyof NodeCounters;
type Read = (reading: Reading) => number | null;

export interface NodeChart {
  title: string;
  format: Format;
  max?: number;
  /** The first line also gives the figure beside the title. */
  lines: (Omit<Series, "points"> & { read: Read })[];
  /** Shown in place of a chart with no data. Without it, such a chart is left out. */
  empty?: string;
}

const rate =
  (name: Counter, scale = 1): Read =>
  ({ rates }) =>
    rates[name] === undefined ? null : rates[name] * scale;
const level =
  (name: keyof NodeGauges, scale = 1): Read =>
  ({ gauges }) =>
    gauges[name] === undefined ? null : gauges[name] * scale;
const per =
  (name: Counter, base: Counter, scale = 1): Read =>
  ({ rates }) =>
    rates[name] !== undefined && rates[base] ? (rates[name] / rates[base]) * scale : null;

function single(
  title: string,
  format: Format,
  color: Series["color"],
  read: Read,
  more?: Partial<NodeChart>,
): NodeChart {
  return { title, format, lines: [{ name: title, color, style: "area", read }], ...more };
}

const NO_POLLS = { empty: "This node was not polled in this range." };
const CONNECTIONS = single("Connections", formatNumber, "neutral", level("connections"));
const MEMORY: NodeChart = {
  title: "Cache memory",
  format: formatBytes,
  lines: [
    { name: "Used", color: "cache", style: "area", read: level("cacheBytes") },
    { name: "Limit", color: "neutral", style: "dashed", read: level("cacheLimitBytes") },
  ],
};

export const PROXY_CHARTS: NodeChart[] = [
  {
    title: "Queries",
    format: formatRate,
    lines: [
      { name: "All", color: "accent", read: rate("queries") },
      { name: "From cache", color: "cache", style: "area", read: rate("hits") },
      { name: "Skipped the cache", color: "neutral", read: rate("bypasses") },
    ],
    ...NO_POLLS,
  },
  single("Answered from cache", formatPercent, "cache", per("hits", "queries"), { max: 1 }),
  MEMORY,
  CONNECTIONS,
  single("Replication lag", formatBytes, "database", level("replicationLagBytes")),
];

export const BACKEND_CHARTS: NodeChart[] = [
  single("Queries", formatRate, "database", rate("queries"), NO_POLLS),
  single("Statement CPU", formatCores, "database", rate("cpuUs", 1e-6), {
    empty: "Not measured: see the limits of this node.",
  }),
  single("Disk pages read per query", formatNumber, "database", per("pagesRead", "queries")),
  CONNECTIONS,
  single("Replica lag", formatMs, "database", level("replicaLagS", 1000)),
  single("Prepared executions, not shown by query", formatRate, "neutral", rate("preparedExecutions")),
];

export const QUERY_CACHE_CHARTS: NodeChart[] = [
  single("Query cache hit ratio", formatPercent, "cache", per("hits", "cacheLookups"), { max: 1 }),
  {
    title: "Entries lost",
    format: formatRate,
    lines: [
      { name: "To writes", color: "database", read: rate("cacheInvalidations") },
      { name: "To lack of memory", color: "neutral", read: rate("cacheEvictions") },
    ],
  },
  MEMORY,
  single("Lock wait per select", formatMs, "database", per("cacheLockWaitUs", "cacheLookups", 0.001)),
];

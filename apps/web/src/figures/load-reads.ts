import type { Range } from "#time/range.ts";
import { type Reads, trpc } from "#trpc/server.tsx";

/** What `LoadCharts` reads, for a page to prefetch. */
export function loadReads(name: string, range: Range): Reads {
  const { clusterSeries, clusterTotals, markers } = trpc.history;
  const input = { name, ...range };
  return [clusterSeries.queryOptions(input), clusterTotals.queryOptions(input), markers.queryOptions(input)];
}

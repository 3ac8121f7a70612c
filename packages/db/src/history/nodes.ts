import { type NodeTotals, type PlacementTotals, unpackNode, unpackPlacements } from "@cachedeck/core/history/layout";
import type { Period } from "@cachedeck/core/history/period";
import { type Coverage, coverageOf } from "@cachedeck/core/history/points";
import type { Term } from "@cachedeck/core/history/records";
import { Tally } from "@cachedeck/core/history/tally";
import type { Pool } from "pg";
import { type QueriesScope, unpackAll } from "./counts.ts";
import { openChart, type SeriesScope } from "./series.ts";
import { type Scope, Timeline } from "./timeline.ts";

const NOTHING_MEASURED: NodeTotals = { counters: {}, rates: {}, gauges: {} };

export interface RecordSeries<Value> extends Period {
  stepMs: number;
  totals: Value;
  points: (Period & { coverage: Coverage; value: Value })[];
}

async function readRecordSeries<Value>(
  pool: Pool,
  scope: SeriesScope,
  source: { kind: "node" | "placement"; key: number; unpack: (tally: Tally) => Value; none: Value },
): Promise<RecordSeries<Value>> {
  const { kind, key, unpack, none } = source;
  const { timeline, stepMs, windows } = await openChart(pool, scope);
  const pollings = await timeline.readColumns(windows, []);
  const records = await timeline.readRecords(windows, kind, [key]);
  const scratch = new Tally();
  const sumOf = (lists: Term[]): Value => unpackAll(lists, unpack, scratch).get(key) ?? none;
  return {
    ...timeline.range,
    stepMs,
    totals: sumOf(records.flatMap(({ lists }) => lists)),
    points: pollings.map((polling, place) => ({
      fromMs: polling.fromMs,
      toMs: polling.toMs,
      coverage: coverageOf(polling, stepMs),
      value: sumOf(records[place]?.lists ?? []),
    })),
  };
}

/** Nodes that were not polled are absent. */
export async function readNodeTotals(pool: Pool, scope: Scope): Promise<Period & { nodes: Map<number, NodeTotals> }> {
  const timeline = await Timeline.open(pool, scope);
  const [window] = await timeline.readRecords([timeline.range], "node");
  return { ...timeline.range, nodes: unpackAll(window?.lists ?? [], unpackNode) };
}

export async function readNodeSeries(
  pool: Pool,
  scope: SeriesScope & { nodeId: number },
): Promise<RecordSeries<NodeTotals>> {
  const source = { kind: "node", key: scope.nodeId, unpack: unpackNode, none: NOTHING_MEASURED } as const;
  const series = await readRecordSeries(pool, scope, source);
  // The rest of the cluster may have been polled while this node was not.
  for (const point of series.points) if (point.value === NOTHING_MEASURED) point.coverage = "gap";
  return series;
}

/** What each proxy did for each cached query, by query id. */
export async function readPlacementCounts(pool: Pool, scope: QueriesScope): Promise<Map<number, PlacementTotals[]>> {
  const timeline = await Timeline.open(pool, scope);
  const [window] = await timeline.readRecords([timeline.range], "placement", scope.queryIds);
  return unpackAll(window?.lists ?? [], unpackPlacements);
}

export function readPlacementSeries(
  pool: Pool,
  scope: SeriesScope & { queryId: number },
): Promise<RecordSeries<PlacementTotals[]>> {
  return readRecordSeries(pool, scope, { kind: "placement", key: scope.queryId, unpack: unpackPlacements, none: [] });
}

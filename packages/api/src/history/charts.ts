import { notFound } from "@cachedeck/core/fleet/problems";
import { figuresOf } from "@cachedeck/core/history/figures";
import type { PlacementTotals } from "@cachedeck/core/history/layout";
import { p95StepOf } from "@cachedeck/core/history/points";
import { readNodeSeries, readPlacementSeries } from "@cachedeck/db/history/nodes";
import { type FigureSeries, readClusterSeries, readQuerySeries, type SeriesScope } from "@cachedeck/db/history/series";
import type { RangeTotals } from "@cachedeck/db/history/totals";
import type { Entities, Store } from "@cachedeck/db/store";
import { clusterNamed, nodeWithId, queryWithId } from "../fleet/inputs.ts";
import { periodOf } from "./inputs.ts";
import { isoPeriod, isoWindow, type NodeSeries, type QueryNodes, type Series, type Totals } from "./outputs.ts";

interface ChartInput {
  from: string;
  to: string;
  step?: number | undefined;
  timeZone?: string | undefined;
}

export async function clusterOfQuery(entities: Entities, queryId: number): Promise<number> {
  return (await queryWithId(entities, queryId)).clusterId;
}

export async function checkQueryIn(entities: Entities, clusterId: number, queryId: number | undefined): Promise<void> {
  if (queryId !== undefined && (await clusterOfQuery(entities, queryId)) !== clusterId) {
    throw notFound(`Query ${queryId} belongs to another cluster.`);
  }
}

function scopeOf(clusterId: number, input: ChartInput): SeriesScope {
  return { clusterId, ...periodOf(input), stepMs: input.step, timeZone: input.timeZone };
}

export function describeTotals(totals: RangeTotals): Totals {
  return { ...isoPeriod(totals), polledMs: totals.measured.polledMs, ...figuresOf(totals.measured) };
}

function describeSeries(series: FigureSeries): Series {
  return {
    ...isoPeriod(series),
    stepMs: series.stepMs,
    p95StepMs: p95StepOf(series.stepMs),
    points: series.points.map((point) => ({ ...isoWindow(point), coverage: point.coverage, ...point.figures })),
  };
}

export async function chartQuery(store: Store, input: ChartInput & { id: number }): Promise<Series> {
  const scope = scopeOf(await clusterOfQuery(store.prisma, input.id), input);
  return describeSeries(await readQuerySeries(store.pool, { ...scope, queryId: input.id }));
}

export async function chartCluster(store: Store, input: ChartInput & { name: string }): Promise<Series> {
  const cluster = await clusterNamed(store.prisma, input.name);
  return describeSeries(await readClusterSeries(store.pool, scopeOf(cluster.id, input)));
}

export async function chartNode(store: Store, input: ChartInput & { id: number }): Promise<NodeSeries> {
  const node = await nodeWithId(store.prisma, input.id);
  const series = await readNodeSeries(store.pool, { ...scopeOf(node.clusterId, input), nodeId: node.id });
  return {
    ...isoPeriod(series),
    stepMs: series.stepMs,
    totals: series.totals,
    points: series.points.map((point) => ({ ...isoWindow(point), coverage: point.coverage, ...point.value })),
  };
}

function hitFigures({
  calls,
  hits,
}: Omit<PlacementTotals, "nodeId">): Record<"calls" | "hits" | "hitRatio", number | null> {
  return { calls, hits, hitRatio: calls > 0 ? hits / calls : null };
}

export async function chartQueryNodes(store: Store, input: ChartInput & { id: number }): Promise<QueryNodes> {
  const clusterId = await clusterOfQuery(store.prisma, input.id);
  const series = await readPlacementSeries(store.pool, { ...scopeOf(clusterId, input), queryId: input.id });
  const nodes = await store.prisma.node.findMany({ where: { clusterId }, select: { id: true, name: true } });
  return {
    ...isoPeriod(series),
    stepMs: series.stepMs,
    nodes: series.totals.map(({ nodeId, ...totals }) => ({
      nodeId,
      name: nodes.find((node) => node.id === nodeId)?.name ?? null,
      ...hitFigures(totals),
      points: series.points.map(({ coverage, value, ...window }) => ({
        ...isoWindow(window),
        coverage,
        ...(coverage === "gap"
          ? { calls: null, hits: null, hitRatio: null }
          : hitFigures(value.find((placement) => placement.nodeId === nodeId) ?? { calls: 0, hits: 0 })),
      })),
    })),
  };
}

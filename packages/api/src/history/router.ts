import { readNodeTotals } from "@cachedeck/db/history/nodes";
import { cpuShareOf, readClusterTotals, readQueryTotals } from "@cachedeck/db/history/totals";
import { byId, byName, clusterNamed } from "../fleet/inputs.ts";
import { operationsIn, router, viewerProcedure } from "../trpc.ts";
import { chartCluster, chartNode, chartQuery, chartQueryNodes, clusterOfQuery, describeTotals } from "./charts.ts";
import { compareProcedures } from "./compare-router.ts";
import { csvProcedures } from "./csv.ts";
import { chart, listInput, periodOf, range } from "./inputs.ts";
import { listFacets, listQueries } from "./list.ts";
import { markerProcedures } from "./markers.ts";
import {
  facets,
  isoPeriod,
  nodeSeries,
  nodeTotals,
  queryList,
  queryNodes,
  queryTotals,
  series,
  totals,
} from "./outputs.ts";
import { storageProcedures } from "./storage.ts";

const operation = operationsIn("History");

export const historyRouter = router({
  queries: viewerProcedure
    .meta(operation("GET", "/clusters/{name}/queries", "Rank a cluster's queries"))
    .input(listInput)
    .output(queryList)
    .query(({ ctx, input }) => listQueries(ctx.store, input)),

  facets: viewerProcedure
    .meta(operation("GET", "/clusters/{name}/facets", "List what queries can be filtered by"))
    .input(byName)
    .output(facets)
    .query(({ ctx, input }) => listFacets(ctx.store, input.name)),

  querySeries: viewerProcedure
    .meta(operation("GET", "/queries/{id}/series", "Chart a query"))
    .input(byId.extend(chart))
    .output(series)
    .query(({ ctx, input }) => chartQuery(ctx.store, input)),

  queryTotals: viewerProcedure
    .meta(operation("GET", "/queries/{id}/totals", "Sum up a query"))
    .input(byId.extend(range))
    .output(queryTotals)
    .query(async ({ ctx: { store }, input }) => {
      const clusterId = await clusterOfQuery(store.prisma, input.id);
      const read = await readQueryTotals(store.pool, { clusterId, queryId: input.id, ...periodOf(input) });
      const described = describeTotals(read);
      return { ...described, cpuShare: cpuShareOf(read.measured, described.cpuCores, read.clusterCpuUs) };
    }),

  queryNodes: viewerProcedure
    .meta(operation("GET", "/queries/{id}/nodes", "Chart a cached query by node"))
    .input(byId.extend(chart))
    .output(queryNodes)
    .query(({ ctx, input }) => chartQueryNodes(ctx.store, input)),

  clusterSeries: viewerProcedure
    .meta(operation("GET", "/clusters/{name}/series", "Chart a cluster"))
    .input(byName.extend(chart))
    .output(series)
    .query(({ ctx, input }) => chartCluster(ctx.store, input)),

  clusterTotals: viewerProcedure
    .meta(operation("GET", "/clusters/{name}/totals", "Sum up a cluster"))
    .input(byName.extend(range))
    .output(totals)
    .query(async ({ ctx: { store }, input }) => {
      const cluster = await clusterNamed(store.prisma, input.name);
      return describeTotals(await readClusterTotals(store.pool, { clusterId: cluster.id, ...periodOf(input) }));
    }),

  nodeSeries: viewerProcedure
    .meta(operation("GET", "/nodes/{id}/series", "Chart a node"))
    .input(byId.extend(chart))
    .output(nodeSeries)
    .query(({ ctx, input }) => chartNode(ctx.store, input)),

  nodeTotals: viewerProcedure
    .meta(operation("GET", "/clusters/{name}/node-totals", "Sum up each node"))
    .input(byName.extend(range))
    .output(nodeTotals)
    .query(async ({ ctx: { store }, input }) => {
      const cluster = await clusterNamed(store.prisma, input.name);
      const read = await readNodeTotals(store.pool, { clusterId: cluster.id, ...periodOf(input) });
      return { ...isoPeriod(read), nodes: [...read.nodes].map(([nodeId, figures]) => ({ nodeId, ...figures })) };
    }),

  ...markerProcedures,
  ...compareProcedures,
  ...csvProcedures,
  ...storageProcedures,
});

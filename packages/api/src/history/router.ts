import { readNodeTotals } from "@cachedeck/db/history/nodes";
import { cpuShareOf, readClusterTotals, readQueryTotals } from "@cachedeck/db/history/totals";
import { byId, byName, clusterNamed } from "../fleet/inputs.ts";
import { router, viewerProcedure } from "../trpc.ts";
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
  TAGS,
  totals,
} from "./outputs.ts";
import { storageProcedures } from "./storage.ts";

export const historyRouter = router({
  queries: viewerProcedure
    .meta({
      openapi: { method: "GET", path: "/clusters/{name}/queries", summary: "Rank a cluster's queries", tags: TAGS },
    })
    .input(listInput)
    .output(queryList)
    .query(({ ctx, input }) => listQueries(ctx.store, input)),

  facets: viewerProcedure
    .meta({
      openapi: {
        method: "GET",
        path: "/clusters/{name}/facets",
        summary: "List what queries can be filtered by",
        tags: TAGS,
      },
    })
    .input(byName)
    .output(facets)
    .query(({ ctx, input }) => listFacets(ctx.store, input.name)),

  querySeries: viewerProcedure
    .meta({ openapi: { method: "GET", path: "/queries/{id}/series", summary: "Chart a query", tags: TAGS } })
    .input(byId.extend(chart))
    .output(series)
    .query(({ ctx, input }) => chartQuery(ctx.store, input)),

  queryTotals: viewerProcedure
    .meta({ openapi: { method: "GET", path: "/queries/{id}/totals", summary: "Sum up a query", tags: TAGS } })
    .input(byId.extend(range))
    .output(queryTotals)
    .query(async ({ ctx: { store }, input }) => {
      const clusterId = await clusterOfQuery(store.prisma, input.id);
      const read = await readQueryTotals(store.pool, { clusterId, queryId: input.id, ...periodOf(input) });
      const described = describeTotals(read);
      return { ...described, cpuShare: cpuShareOf(read.measured, described.cpuCores, read.clusterCpuUs) };
    }),

  queryNodes: viewerProcedure
    .meta({
      openapi: { method: "GET", path: "/queries/{id}/nodes", summary: "Chart a cached query by node", tags: TAGS },
    })
    .input(byId.extend(chart))
    .output(queryNodes)
    .query(({ ctx, input }) => chartQueryNodes(ctx.store, input)),

  clusterSeries: viewerProcedure
    .meta({ openapi: { method: "GET", path: "/clusters/{name}/series", summary: "Chart a cluster", tags: TAGS } })
    .input(byName.extend(chart))
    .output(series)
    .query(({ ctx, input }) => chartCluster(ctx.store, input)),

  clusterTotals: viewerProcedure
    .meta({ openapi: { method: "GET", path: "/clusters/{name}/totals", summary: "Sum up a cluster", tags: TAGS } })
    .input(byName.extend(range))
    .output(totals)
    .query(async ({ ctx: { store }, input }) => {
      const cluster = await clusterNamed(store.prisma, input.name);
      return describeTotals(await readClusterTotals(store.pool, { clusterId: cluster.id, ...periodOf(input) }));
    }),

  nodeSeries: viewerProcedure
    .meta({ openapi: { method: "GET", path: "/nodes/{id}/series", summary: "Chart a node", tags: TAGS } })
    .input(byId.extend(chart))
    .output(nodeSeries)
    .query(({ ctx, input }) => chartNode(ctx.store, input)),

  nodeTotals: viewerProcedure
    .meta({ openapi: { method: "GET", path: "/clusters/{name}/node-totals", summary: "Sum up each node", tags: TAGS } })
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

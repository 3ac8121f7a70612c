import { conflict } from "@cachedeck/core/fleet/problems";
import { pauseCluster } from "@cachedeck/db/caches/change";
import { recordEvent } from "@cachedeck/db/events";
import { findServers } from "@cachedeck/db/fleet/nodes";
import { deleteCluster } from "@cachedeck/db/fleet/removal";
import { z } from "zod";
import { change } from "../change.ts";
import { adminProcedure, operationsIn, operatorProcedure, viewerProcedure } from "../trpc.ts";
import { byName, clusterNamed, newName } from "./inputs.ts";
import { cachesChoice, settleCaches } from "./leaving.ts";
import { clusterInfo } from "./outputs.ts";

const operation = operationsIn("Fleet");

export const clusterProcedures = {
  clusters: viewerProcedure
    .meta(operation("GET", "/clusters", "List the clusters"))
    .output(z.array(clusterInfo))
    .query(({ ctx }) => ctx.store.prisma.cluster.findMany({ orderBy: { id: "asc" } })),

  createCluster: adminProcedure
    .meta(operation("POST", "/clusters", "Create a cluster"))
    .input(z.strictObject({ name: newName, observeOnly: z.boolean().default(false) }))
    .output(clusterInfo)
    .mutation(({ ctx, input }) =>
      change(ctx, "wanted", async (entities) => {
        if (await entities.cluster.findUnique({ where: { name: input.name } })) {
          throw conflict(`There is a cluster named ${input.name} already.`, "Choose another name.");
        }
        const result = await entities.cluster.create({ data: input });
        return { kind: "cluster.created", summary: `Cluster ${input.name} created`, clusterId: result.id, result };
      }),
    ),

  updateCluster: adminProcedure
    .meta(operation("PATCH", "/clusters/{name}", "Make a cluster observe-only, or not"))
    .input(byName.extend({ observeOnly: z.boolean() }))
    .output(clusterInfo)
    .mutation(({ ctx, input: { name, observeOnly } }) =>
      change(ctx, "wanted", async (entities) => {
        const { id: clusterId } = await clusterNamed(entities, name);
        if (observeOnly && (await entities.cache.count({ where: { clusterId, state: { not: "removed" } } })) > 0) {
          throw conflict(
            `${name} has caches, which could not be withdrawn once it is observe-only.`,
            "Remove them first.",
          );
        }
        const result = await entities.cluster.update({ where: { id: clusterId }, data: { observeOnly } });
        const summary = `Cluster ${name} is ${observeOnly ? "now" : "no longer"} observe-only`;
        return { kind: "cluster.changed", summary, clusterId, result };
      }),
    ),

  removeCluster: adminProcedure
    .meta(operation("DELETE", "/clusters/{name}", "Remove a cluster and its history"))
    .input(byName.extend({ caches: cachesChoice }))
    .output(z.void())
    .mutation(async ({ ctx: { store, actor }, input: { name, caches } }) => {
      const { id: clusterId } = await clusterNamed(store.prisma, name);
      await settleCaches(store, actor, clusterId, await findServers(store.prisma, clusterId), caches);
      await deleteCluster(store, clusterId);
      await recordEvent(store.prisma, actor, { kind: "cluster.removed", summary: `Cluster ${name} removed` });
      await store.signals.send({ topic: "wanted", clusterId });
    }),

  pauseCaches: operatorProcedure
    .meta(operation("PUT", "/clusters/{name}/paused", "Pause or resume every cache of a cluster"))
    .input(byName.extend({ paused: z.boolean() }))
    .output(clusterInfo)
    .mutation(async ({ ctx: { store, actor }, input: { name, paused } }) => {
      const cluster = await clusterNamed(store.prisma, name);
      await pauseCluster(store, actor, cluster.id, paused);
      return { ...cluster, cachesPaused: paused };
    }),
};

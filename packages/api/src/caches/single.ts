import type { CacheWish } from "@cachedeck/core/caches/cache";
import { conflict, notFound } from "@cachedeck/core/fleet/problems";
import { layersOf, targetsOf } from "@cachedeck/core/fleet/topology";
import {
  type ChangeId,
  decideRequest,
  readSituation,
  setCache,
  setWish,
  undoChange,
} from "@cachedeck/db/caches/change";
import { exists, findPlacements, type StoredCache } from "@cachedeck/db/caches/stored";
import type { Actor } from "@cachedeck/db/events";
import { askCluster } from "@cachedeck/db/fleet/commands";
import { findServers } from "@cachedeck/db/fleet/nodes";
import type { Store } from "@cachedeck/db/store";
import { z } from "zod";
import { byId, id, label } from "../fleet/inputs.ts";
import { blocked } from "../fleet/outputs.ts";
import { operationsIn, operatorProcedure, viewerProcedure } from "../trpc.ts";
import { cacheInfo, describeCache } from "./outputs.ts";
import { cacheRequest, toCacheRequest } from "./request.ts";

const operation = operationsIn("Caches");
const path = "/queries/{id}/cache";

export const changeId = z
  .number()
  .nullable()
  .describe("Pass it to /changes/{id}/undo. Null if there is nothing to undo");
export const changedCache = cacheInfo.extend({ changeId });

async function cacheOf(store: Store, queryId: number, includeRemoved = false): Promise<StoredCache> {
  const cache = (await store.prisma.cache.findUnique({ where: { queryId } })) as StoredCache | null;
  if (!cache || !(includeRemoved || exists(cache)))
    throw notFound(`Query ${queryId} has no cache.`, "Create one first.");
  return cache;
}

export async function afterChange(
  store: Store,
  queryId: number,
  change: ChangeId,
): Promise<z.infer<typeof changedCache>> {
  return { ...describeCache(await cacheOf(store, queryId)), changeId: change };
}

async function wish(
  store: Store,
  actor: Actor,
  queryId: number,
  wanted: CacheWish,
): Promise<z.infer<typeof changedCache>> {
  return afterChange(store, queryId, await setWish(store, actor, queryId, wanted));
}

export const singleCacheProcedures = {
  get: viewerProcedure
    .meta(operation("GET", path, "Read a query's cache"))
    .input(
      byId.extend({
        includeRemoved: z.boolean().default(false).describe("To follow a removal until every node is clear"),
      }),
    )
    .output(
      cacheInfo.extend({
        stalenessMs: z.number().nullable().describe("The oldest that an answer can be: the TTL, once for each layer"),
        flushScope: z.enum(["node", "cache"]).describe("What a flush empties on each node"),
        sent: z.array(z.object({ nodeId: z.number(), statements: z.array(z.string()) })),
      }),
    )
    .query(async ({ ctx: { store }, input }) => {
      const cache = await cacheOf(store, input.id, input.includeRemoved);
      const [nodes, sent] = await Promise.all([
        findServers(store.prisma, cache.clusterId),
        findPlacements(store.prisma, { cacheId: cache.id }),
      ]);
      const targets = targetsOf(cache, nodes);
      return {
        ...describeCache(cache),
        stalenessMs: cache.kind === "ttl" ? cache.ttlMs * layersOf(targets) : null,
        flushScope: targets.every(({ profile }) => profile?.traits?.flushScope === "cache") ? "cache" : "node",
        sent,
      };
    }),

  set: operatorProcedure
    .meta(operation("PUT", path, "Create or retune a query's cache"))
    .input(cacheRequest.extend({ id }))
    .output(changedCache)
    .mutation(async ({ ctx: { store, actor }, input }) =>
      afterChange(store, input.id, await setCache(store, actor, input.id, toCacheRequest(input))),
    ),

  remove: operatorProcedure
    .meta(operation("DELETE", path, "Remove a query's cache"))
    .input(byId)
    .output(z.object({ changeId }))
    .mutation(async ({ ctx: { store, actor }, input }) => ({
      changeId: await setWish(store, actor, input.id, "removed"),
    })),

  pause: operatorProcedure
    .meta(operation("POST", `${path}/pause`, "Pause a cache"))
    .input(byId)
    .output(changedCache)
    .mutation(({ ctx, input }) => wish(ctx.store, ctx.actor, input.id, "paused")),

  resume: operatorProcedure
    .meta(operation("POST", `${path}/resume`, "Resume a paused or withdrawn cache"))
    .input(byId)
    .output(changedCache)
    .mutation(({ ctx, input }) => wish(ctx.store, ctx.actor, input.id, "on")),

  undo: operatorProcedure
    .meta(operation("POST", "/changes/{id}/undo", "Undo a change to a cache"))
    .input(byId)
    .output(z.object({ changeId }))
    .mutation(async ({ ctx, input }) => ({ changeId: await undoChange(ctx.store, ctx.actor, input.id) })),

  preview: operatorProcedure
    .meta(operation("POST", `${path}/preview`, "Show what a PUT would send to each node"))
    .input(cacheRequest.extend({ id }))
    .output(
      z.array(
        z.object({
          nodeId: z.number(),
          name: z.string(),
          statements: z.array(z.string()),
          blocked: blocked.nullable(),
          problems: z.array(z.string()),
        }),
      ),
    )
    .mutation(async ({ ctx: { store }, input }) => {
      const situation = await readSituation(store.prisma, input.id);
      const spec = decideRequest(toCacheRequest(input), situation);
      return askCluster(store.jobs, situation.clusterId, "preview", { queryId: input.id, spec });
    }),

  flush: operatorProcedure
    .meta(operation("POST", `${path}/flush`, "Discard a cache's entries"))
    .input(
      byId.extend({
        wholeNodes: z.boolean().default(false).describe("Agree to empty every cache on nodes that can do no less"),
      }),
    )
    .output(z.void())
    .mutation(async ({ ctx: { store, actor }, input }) => {
      const { clusterId, nodeStates, queryId } = await cacheOf(store, input.id);
      const nodes = (await findServers(store.prisma, clusterId)).filter((node) =>
        nodeStates.some(({ nodeId }) => nodeId === node.id),
      );
      const wide = nodes.filter(({ profile }) => profile?.traits?.flushScope !== "cache");
      if (wide.length > 0 && !input.wholeNodes) {
        throw conflict(
          `${wide.map(({ name }) => name).join(", ")} cannot flush one query: every cached result there would go.`,
          "Send wholeNodes: true to do that.",
        );
      }
      await askCluster(store.jobs, clusterId, "flush", { actor, nodeIds: nodes.map((node) => node.id), queryId });
    }),

  resolveDrift: operatorProcedure
    .meta(operation("POST", `${path}/drift`, "Repair a hand edit, or accept it and leave that node alone"))
    .input(byId.extend({ node: label, choice: z.enum(["repair", "accept"]) }))
    .output(z.void())
    .mutation(async ({ ctx: { store, actor }, input: { id: queryId, node, choice } }) => {
      const { clusterId, nodeStates } = await cacheOf(store, queryId);
      const drifted = nodeStates.find(({ name, state }) => name === node && state === "drift");
      if (!drifted) throw conflict(`This cache has no drift on ${node}.`, "It may have been resolved already.");
      await askCluster(store.jobs, clusterId, "resolveDrift", { actor, queryId, nodeId: drifted.nodeId, choice });
    }),
};

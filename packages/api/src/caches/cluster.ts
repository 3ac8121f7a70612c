import { conflict, notFound } from "@cachedeck/core/fleet/problems";
import { changeCache, decideNew, setCache, setWish } from "@cachedeck/db/caches/change";
import { z } from "zod";
import { byId, byName, clusterNamed, id, label, nodeWithId } from "../fleet/inputs.ts";
import { engine, observedRule } from "../fleet/outputs.ts";
import { describeQueries, queryInfo } from "../queries/describe.ts";
import { operationsIn, operatorProcedure, viewerProcedure } from "../trpc.ts";
import { bulkResults, changeEach } from "./bulk.ts";
import { findForeignCaches } from "./foreign.ts";
import { cacheInfo } from "./outputs.ts";
import { cacheRequest, toCacheRequest } from "./request.ts";
import { afterChange, changedCache } from "./single.ts";

const operation = operationsIn("Caches");
const WISHES = { pause: "paused", resume: "on", remove: "removed" } as const;

const foreignCache = observedRule.omit({ ref: true, cacheId: true }).extend({
  engine,
  query: queryInfo.nullable(),
  nodes: z.array(z.object({ nodeId: z.number(), name: z.string(), ref: z.string() })),
});

export const clusterCacheProcedures = {
  list: viewerProcedure
    .meta(operation("GET", "/clusters/{name}/caches", "List our caches and other people's"))
    .input(byName)
    .output(z.object({ items: z.array(queryInfo.extend({ cache: cacheInfo })), foreign: z.array(foreignCache) }))
    .query(async ({ ctx: { store }, input }) => {
      const { id: clusterId } = await clusterNamed(store.prisma, input.name);
      const [ours, foreign] = await Promise.all([
        store.prisma.cache.findMany({
          where: { clusterId, state: { not: "removed" } },
          select: { queryId: true },
          orderBy: { createdAt: "asc" },
        }),
        findForeignCaches(store.prisma, clusterId),
      ]);
      const queries = await describeQueries(
        store.prisma,
        [...ours, ...foreign].flatMap(({ queryId }) => queryId ?? []),
      );
      return {
        items: ours.flatMap(({ queryId }) => {
          const query = queries.get(queryId);
          return query?.cache ? [{ ...query, cache: query.cache }] : [];
        }),
        foreign: foreign.flatMap(({ rule, queryId, holders }) =>
          holders.slice(0, 1).map(({ node: { engine } }) => ({
            ...rule,
            engine,
            adoptable: rule.adoptable && queryId !== null,
            query: queries.get(queryId ?? 0) ?? null,
            nodes: holders.map(({ node, ref }) => ({ nodeId: node.id, name: node.name, ref })),
          })),
        ),
      };
    }),

  bulk: operatorProcedure
    .meta(operation("POST", "/caches/bulk", "Do one thing to the caches of many queries"))
    .input(
      cacheRequest.extend({
        action: z.enum(["set", "pause", "resume", "remove"]),
        queryIds: z.array(id).min(1).max(500),
      }),
    )
    .output(bulkResults)
    .mutation(async ({ ctx: { store, actor }, input }) => {
      const { action } = input;
      return changeEach(
        [...new Set(input.queryIds)].map((id) => ({ id })),
        ({ id }) =>
          action === "set"
            ? setCache(store, actor, id, toCacheRequest(input))
            : setWish(store, actor, id, WISHES[action]),
      );
    }),

  adopt: operatorProcedure
    .meta(operation("POST", "/nodes/{id}/adopt", "Take over someone else's cache, on every node that has it"))
    .input(byId.extend({ ref: label, accept: cacheRequest.shape.accept }))
    .output(changedCache)
    .mutation(async ({ ctx: { store, actor }, input }) => {
      const { clusterId, engine, name } = await nodeWithId(store.prisma, input.id);
      const foreign = (await findForeignCaches(store.prisma, clusterId)).find(({ holders }) =>
        holders.some(({ node, ref }) => node.id === input.id && ref === input.ref),
      );
      if (!foreign) throw notFound(`${name} has no rule ${input.ref} of someone else's.`);
      const { rule, queryId, holders } = foreign;
      if (!rule.adoptable || queryId === null) {
        throw conflict(
          `Rule ${input.ref} cannot be adopted: it does more than cache one statement that applications have sent.`,
          "Leave it, or delete it by hand and create a cache here.",
        );
      }
      const request = {
        engine,
        kind: rule.kind,
        ...(rule.kind === "ttl" && { ttlMs: rule.ttlMs, refreshMs: rule.refreshMs }),
        accounts: rule.account === null ? undefined : [rule.account],
        nodes: holders.map(({ node }) => node.name),
        accept: input.accept,
      };
      await changeCache(store, actor, queryId, (situation) => decideNew(request, situation), {
        reason: `adopted from rule ${input.ref}`,
        adoptions: holders.map(({ node, ref }) => ({ nodeId: node.id, ref })),
      });
      return afterChange(store, queryId, null);
    }),
};

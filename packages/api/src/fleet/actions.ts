import { askCluster } from "@cachedeck/db/fleet/commands";
import { z } from "zod";
import { operatorProcedure } from "../trpc.ts";
import { byId, label, nodeWithId } from "./inputs.ts";

const tags = ["Fleet"];

export const nodeActionProcedures = {
  changeSetting: operatorProcedure
    .meta({
      openapi: {
        method: "PUT",
        path: "/nodes/{id}/settings/{setting}",
        summary: "Change a node-wide cache setting",
        tags,
      },
    })
    .input(byId.extend({ setting: label, value: label }))
    .output(z.void())
    .mutation(async ({ ctx: { store, actor }, input: { id: nodeId, setting: name, value } }) => {
      const { clusterId } = await nodeWithId(store.prisma, nodeId);
      await askCluster(store.jobs, clusterId, "changeSetting", { actor, nodeId, name, value });
    }),

  flushNode: operatorProcedure
    .meta({ openapi: { method: "POST", path: "/nodes/{id}/flush", summary: "Empty every cache on a node", tags } })
    .input(byId)
    .output(z.void())
    .mutation(async ({ ctx: { store, actor }, input }) => {
      const { clusterId } = await nodeWithId(store.prisma, input.id);
      await askCluster(store.jobs, clusterId, "flush", { actor, nodeIds: [input.id], queryId: null });
    }),

  override: operatorProcedure
    .meta({
      openapi: {
        method: "POST",
        path: "/nodes/{id}/override",
        summary: "Apply the waiting changes, and with them publish someone else's pending edits",
        tags,
      },
    })
    .input(byId.extend({ edits: z.array(z.string()).min(1).max(10_000).describe("The node's blocked.edits, as seen") }))
    .output(z.void())
    .mutation(async ({ ctx: { store, actor }, input: { id: nodeId, edits } }) => {
      const { clusterId } = await nodeWithId(store.prisma, nodeId);
      await askCluster(store.jobs, clusterId, "override", { actor, nodeId, edits });
    }),

  dropRetired: operatorProcedure
    .meta({
      openapi: {
        method: "POST",
        path: "/nodes/{id}/drop",
        summary: "Drop a retired cache for good. Statements prepared while it existed fail until prepared again",
        tags,
      },
    })
    .input(
      byId.extend({ ref: label, acceptBrokenStatements: z.literal(true, "must be true: see this call's summary") }),
    )
    .output(z.void())
    .mutation(async ({ ctx: { store, actor }, input: { id: nodeId, ref } }) => {
      const { clusterId } = await nodeWithId(store.prisma, nodeId);
      await askCluster(store.jobs, clusterId, "drop", { actor, nodeId, ref });
    }),
};

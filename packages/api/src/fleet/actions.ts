import { askCluster } from "@cachedeck/db/fleet/commands";
import { z } from "zod";
import { operationsIn, operatorProcedure } from "../trpc.ts";
import { byId, label, nodeWithId } from "./inputs.ts";

const operation = operationsIn("Fleet");

export const nodeActionProcedures = {
  changeSetting: operatorProcedure
    .meta(operation("PUT", "/nodes/{id}/settings/{setting}", "Change a node-wide cache setting"))
    .input(byId.extend({ setting: label, value: label }))
    .output(z.void())
    .mutation(async ({ ctx: { store, actor }, input: { id: nodeId, setting: name, value } }) => {
      const { clusterId } = await nodeWithId(store.prisma, nodeId);
      await askCluster(store.jobs, clusterId, "changeSetting", { actor, nodeId, name, value });
    }),

  flushNode: operatorProcedure
    .meta(operation("POST", "/nodes/{id}/flush", "Empty every cache on a node"))
    .input(byId)
    .output(z.void())
    .mutation(async ({ ctx: { store, actor }, input }) => {
      const { clusterId } = await nodeWithId(store.prisma, input.id);
      await askCluster(store.jobs, clusterId, "flush", { actor, nodeIds: [input.id], queryId: null });
    }),

  override: operatorProcedure
    .meta(
      operation(
        "POST",
        "/nodes/{id}/override",
        "Apply the waiting changes, and with them publish someone else's pending edits",
      ),
    )
    .input(byId.extend({ edits: z.array(z.string()).min(1).max(10_000).describe("The node's blocked.edits, as seen") }))
    .output(z.void())
    .mutation(async ({ ctx: { store, actor }, input: { id: nodeId, edits } }) => {
      const { clusterId } = await nodeWithId(store.prisma, nodeId);
      await askCluster(store.jobs, clusterId, "override", { actor, nodeId, edits });
    }),

  dropRetired: operatorProcedure
    .meta(
      operation(
        "POST",
        "/nodes/{id}/drop",
        "Drop a retired cache for good. Statements prepared while it existed fail until prepared again",
      ),
    )
    .input(
      byId.extend({ ref: label, acceptBrokenStatements: z.literal(true, "must be true: see this call's summary") }),
    )
    .output(z.void())
    .mutation(async ({ ctx: { store, actor }, input: { id: nodeId, ref } }) => {
      const { clusterId } = await nodeWithId(store.prisma, nodeId);
      await askCluster(store.jobs, clusterId, "drop", { actor, nodeId, ref });
    }),
};

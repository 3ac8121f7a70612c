import { notFound } from "@cachedeck/core/fleet/problems";
import { toJson } from "@cachedeck/db/json";
import type { Store } from "@cachedeck/db/store";
import { z } from "zod";
import { change } from "../change.ts";
import { byId, byName, clusterNamed } from "../fleet/inputs.ts";
import { operationsIn, operatorProcedure, viewerProcedure } from "../trpc.ts";
import { chartCluster, chartQuery } from "./charts.ts";
import { compareAroundEvent, comparePeriods } from "./compare.ts";
import { type CompareInput, compareInput, timeZone } from "./inputs.ts";
import { comparison, type SavedComparison, type Series, savedComparison, savedSummary } from "./outputs.ts";

const operation = operationsIn("History");

type Snapshot = Pick<SavedComparison, "comparison" | "series">;

const SUMMARY_FIELDS = { id: true, name: true, queryId: true, createdBy: true, createdAt: true };

function withIsoTime<Row extends { createdAt: Date }>(row: Row): Omit<Row, "createdAt"> & { createdAt: string } {
  return { ...row, createdAt: row.createdAt.toISOString() };
}

async function takeSnapshot(store: Store, input: CompareInput & { timeZone?: string | undefined }): Promise<Snapshot> {
  const compared = await comparePeriods(store, input);
  const chartOf = ({ from, to }: { from: string; to: string }): Promise<Series> => {
    const chart = { from, to, timeZone: input.timeZone };
    return input.queryId
      ? chartQuery(store, { ...chart, id: input.queryId })
      : chartCluster(store, { ...chart, name: input.name });
  };
  return {
    comparison: compared,
    series: { before: await chartOf(compared.before), after: await chartOf(compared.after) },
  };
}

export const compareProcedures = {
  compare: viewerProcedure
    .meta(operation("GET", "/clusters/{name}/compare", "Compare two periods"))
    .input(compareInput)
    .output(comparison)
    .query(({ ctx, input }) => comparePeriods(ctx.store, input)),

  compareEvent: viewerProcedure
    .meta(operation("GET", "/markers/{id}/compare", "Compare before and after a change"))
    .input(byId)
    .output(comparison)
    .query(({ ctx, input }) => compareAroundEvent(ctx.store, input.id)),

  saveComparison: operatorProcedure
    .meta(operation("POST", "/clusters/{name}/comparisons", "Save a comparison for good"))
    .input(
      compareInput.extend({
        title: z
          .string()
          .trim()
          .min(1, "must not be empty")
          .max(120)
          .regex(/^\P{Cc}*$/u, "must not hold a control character"),
        timeZone,
      }),
    )
    .output(savedSummary)
    .mutation(async ({ ctx, input }) => {
      const { store } = ctx;
      const snapshot = toJson(await takeSnapshot(store, input));
      const { id: clusterId } = await clusterNamed(store.prisma, input.name);
      return change(ctx, null, async (entities) => {
        const data = { clusterId, queryId: input.queryId, name: input.title, createdBy: ctx.actor.name, snapshot };
        const result = withIsoTime(await entities.savedComparison.create({ data, select: SUMMARY_FIELDS }));
        return {
          kind: "history.comparison-saved",
          summary: `Saved the comparison "${result.name}"`,
          clusterId,
          result,
        };
      });
    }),

  savedComparisons: viewerProcedure
    .meta(operation("GET", "/clusters/{name}/comparisons", "List saved comparisons"))
    .input(byName)
    .output(z.object({ items: z.array(savedSummary) }))
    .query(async ({ ctx: { store }, input }) => {
      const saved = await store.prisma.savedComparison.findMany({
        where: { clusterId: (await clusterNamed(store.prisma, input.name)).id },
        select: SUMMARY_FIELDS,
        orderBy: { id: "desc" },
      });
      return { items: saved.map(withIsoTime) };
    }),

  savedComparison: viewerProcedure
    .meta(operation("GET", "/comparisons/{id}", "Read a saved comparison"))
    .input(byId)
    .output(savedComparison)
    .query(async ({ ctx: { store }, input }) => {
      const saved = await store.prisma.savedComparison.findUnique({ where: input });
      if (!saved) throw notFound(`There is no saved comparison ${input.id}.`);
      return { ...withIsoTime(saved), ...(saved.snapshot as Snapshot) };
    }),

  removeComparison: operatorProcedure
    .meta(operation("DELETE", "/comparisons/{id}", "Remove a saved comparison"))
    .input(byId)
    .output(z.void())
    .mutation(({ ctx, input }) =>
      change(ctx, null, async (entities) => {
        const { name, clusterId } = await entities.savedComparison.delete({ where: input });
        return { kind: "history.comparison-removed", summary: `Removed the comparison "${name}"`, clusterId };
      }),
    ),
};

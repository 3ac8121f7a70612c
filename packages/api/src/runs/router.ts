import { notFound } from "@cachedeck/core/fleet/problems";
import { ratiosTo } from "@cachedeck/core/runs/figures";
import { MAX_COMPARED_RUNS } from "@cachedeck/core/runs/run";
import type { Entities } from "@cachedeck/db/store";
import { z } from "zod";
import { change } from "../change.ts";
import { byId, id, label } from "../fleet/inputs.ts";
import { containing } from "../search/filter.ts";
import { operationsIn, operatorProcedure, router, viewerProcedure } from "../trpc.ts";
import { createRun, newRun } from "./create.ts";
import { describeRun, type RunDetail, runComparison, runDetail, runSummary } from "./outputs.ts";

const operation = operationsIn("Runs");

/** A name stands for the newest run that has it, and `#12` for the run with that id. */
async function findRun(entities: Entities, reference: string): Promise<RunDetail> {
  const { data: runId } = id.safeParse(/^#?\d+$/.test(reference) ? Number(reference.replace("#", "")) : null);
  const numbered = runId === undefined ? null : await entities.run.findUnique({ where: { id: runId } });
  const named = await entities.run.findFirst({ where: { name: reference }, orderBy: { id: "desc" } });
  const run = reference.startsWith("#") ? (numbered ?? named) : (named ?? numbered);
  if (!run) throw notFound(`There is no run ${reference}.`, "Check the list of runs.");
  return describeRun(run);
}

export const runsRouter = router({
  list: viewerProcedure
    .meta(operation("GET", "/runs", "List runs, newest first"))
    .input(
      z.object({
        cluster: label.optional(),
        search: label.optional().describe("A case-blind part of the name"),
        limit: z.int().min(1).max(500).default(50),
        cursor: id.nullish().describe("The `nextCursor` of the page before"),
      }),
    )
    .output(z.object({ items: z.array(runSummary), nextCursor: z.int().nullable() }))
    .query(async ({ ctx: { store }, input: { cluster, search, limit, cursor } }) => {
      const rows = await store.prisma.run.findMany({
        where: {
          clusterName: cluster,
          name: search ? containing(search) : undefined,
          id: { lte: cursor ?? undefined },
        },
        orderBy: { id: "desc" },
        take: limit + 1,
      });
      return { items: rows.slice(0, limit).map(describeRun), nextCursor: rows[limit]?.id ?? null };
    }),

  compare: viewerProcedure
    .meta(operation("POST", "/runs/compare", "Put runs side by side"))
    .input(
      z.object({
        runs: z.array(label).min(1).max(MAX_COMPARED_RUNS).describe("Names, or ids such as #12. The first is the base"),
      }),
    )
    .output(runComparison)
    .query(async ({ ctx: { store }, input }) => {
      const runs = await Promise.all(input.runs.map((reference) => findRun(store.prisma, reference)));
      return { runs: runs.map((run) => ({ ...run, ratios: ratiosTo((runs[0] ?? run).figures, run.figures) })) };
    }),

  create: operatorProcedure
    .meta(operation("POST", "/runs", "Save a run"))
    .input(newRun)
    .output(runDetail)
    .mutation(({ ctx: { store, actor }, input }) => createRun(store, actor, input)),

  remove: operatorProcedure
    .meta(operation("DELETE", "/runs/{id}", "Delete a run"))
    .input(byId)
    .output(z.void())
    .mutation(({ ctx, input }) =>
      change(ctx, "found", async (entities) => {
        const { name } = await entities.run.delete({ where: input });
        return { kind: "run.deleted", summary: `Run ${name} deleted` };
      }),
    ),
});

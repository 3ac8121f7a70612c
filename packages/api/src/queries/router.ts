import { notFound } from "@cachedeck/core/fleet/problems";
import { analyseStatement } from "@cachedeck/core/safety/statement";
import { verdictOf } from "@cachedeck/core/safety/verdict";
import { z } from "zod";
import { reason, verdict } from "../caches/outputs.ts";
import { byId } from "../fleet/inputs.ts";
import { engine } from "../fleet/outputs.ts";
import { operationsIn, router, viewerProcedure } from "../trpc.ts";
import { describeQueries, queryInfo } from "./describe.ts";

const operation = operationsIn("Queries");
const MAX_SQL_LENGTH = 100_000;

const variant = z.object({ engine, digest: z.string(), account: z.string(), text: z.string(), prepared: z.boolean() });

export const queriesRouter = router({
  get: viewerProcedure
    .meta(operation("GET", "/queries/{id}", "Read a query, with each proxy's name for it"))
    .input(byId)
    .output(queryInfo.extend({ cluster: z.string(), variants: z.array(variant) }))
    .query(async ({ ctx: { store }, input: { id } }) => {
      const [described, row] = await Promise.all([
        describeQueries(store.prisma, [id]),
        store.prisma.query.findUnique({
          where: { id },
          select: { cluster: true, variants: { orderBy: { id: "asc" } } },
        }),
      ]);
      const info = described.get(id);
      if (!info || !row) throw notFound(`There is no query ${id}.`);
      return { ...info, cluster: row.cluster.name, variants: z.array(variant).parse(row.variants) };
    }),

  check: viewerProcedure
    .meta(operation("POST", "/check", "Judge a statement from its text alone"))
    .input(z.object({ sql: z.string().max(MAX_SQL_LENGTH) }))
    .output(z.object({ verdict, reasons: z.array(reason) }))
    .query(({ input }) => {
      const { reasons } = analyseStatement(input.sql, { truncated: false, schema: null });
      return { verdict: verdictOf(reasons), reasons };
    }),
});

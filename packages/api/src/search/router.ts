import { z } from "zod";
import { operationsIn, viewerProcedure } from "../trpc.ts";
import { containing } from "./filter.ts";

const operation = operationsIn("Fleet");

const RESULTS_PER_KIND = 8;
const MAX_WORDS = 12;

const found = z.object({
  queries: z.array(z.object({ id: z.int(), cluster: z.string(), schema: z.string(), text: z.string() })),
  nodes: z.array(z.object({ id: z.int(), cluster: z.string(), name: z.string() })),
});

export const searchProcedure = viewerProcedure
  .meta(operation("GET", "/search", "Find queries and nodes in every cluster"))
  .input(z.object({ text: z.string().trim().min(1).max(500).describe("Words that must all occur, in any order.") }))
  .output(found)
  .query(async ({ ctx: { store }, input }) => {
    const words = input.text.split(/\s+/, MAX_WORDS).map(containing);
    const cluster = { select: { name: true } };
    const [queries, nodes] = await Promise.all([
      store.prisma.query.findMany({
        where: { AND: words.map((text) => ({ text })) },
        select: { id: true, schema: true, text: true, cluster },
        orderBy: [{ proxied: "desc" }, { id: "asc" }],
        take: RESULTS_PER_KIND,
      }),
      store.prisma.node.findMany({
        where: { AND: words.map((word) => ({ OR: [{ name: word }, { host: word }, { engine: word }] })) },
        select: { id: true, name: true, cluster },
        orderBy: { name: "asc" },
        take: RESULTS_PER_KIND,
      }),
    ]);
    return {
      queries: queries.map((query) => ({ ...query, cluster: query.cluster.name })),
      nodes: nodes.map((node) => ({ ...node, cluster: node.cluster.name })),
    };
  });

import type { Prisma } from "@cachedeck/db/generated/client";
import { z } from "zod";
import { containing } from "../search/filter.ts";
import { operationsIn, router, viewerProcedure } from "../trpc.ts";

const operation = operationsIn("Activity");

const QUERY_TEXT_LENGTH = 300;
const VIAS = ["web", "rest", "cli", "control"] as const;

const event = z.object({
  id: z.int(),
  at: z.iso.datetime(),
  kind: z.string(),
  summary: z.string(),
  actor: z.string(),
  via: z.string(),
  cluster: z.string().nullable(),
  queryId: z.int().nullable(),
  queryText: z.string().nullable().describe("The start of the query's text."),
  nodeId: z.int().nullable(),
  before: z.unknown(),
  after: z.unknown(),
  statements: z.array(z.string()),
});

const filter = z.object({
  cluster: z.string().max(200).optional(),
  queryId: z.int32().optional(),
  nodeId: z.int32().optional(),
  subject: z.string().max(50).optional().describe('The part of `kind` before the dot, such as "cache".'),
  via: z.enum(VIAS).optional(),
  search: z.string().max(200).optional().describe("A case-blind part of the summary or of who did it."),
  limit: z.int().min(1).max(200).default(50),
  cursor: z.int32().nullish().describe("The `nextCursor` of the page before."),
});

export const activityRouter = router({
  list: viewerProcedure
    .meta(operation("GET", "/activity", "List what changed, newest first"))
    .input(filter)
    .output(z.object({ items: z.array(event), nextCursor: z.int().nullable() }))
    .query(async ({ ctx, input: { cluster, queryId, nodeId, subject, via, search, limit, cursor } }) => {
      const where: Prisma.EventWhereInput = { queryId, nodeId, via };
      if (cluster) where.cluster = { name: cluster };
      if (subject) where.kind = { startsWith: `${subject}.` };
      if (search) where.OR = [{ summary: containing(search) }, { actor: containing(search) }];
      if (ctx.actor.role !== "admin") where.NOT = { kind: { startsWith: "access." } };
      const rows = await ctx.store.prisma.event.findMany({
        where,
        include: { cluster: { select: { name: true } } },
        orderBy: [{ at: "desc" }, { id: "desc" }],
        cursor: cursor ? { id: cursor } : undefined,
        take: limit + 1,
      });
      const queries = await ctx.store.prisma.query.findMany({
        where: { id: { in: rows.flatMap((row) => row.queryId ?? []) } },
        select: { id: true, text: true },
      });
      const texts = new Map<number | null, string>(
        queries.map(({ id, text }) => [id, text.slice(0, QUERY_TEXT_LENGTH)]),
      );
      const items = rows.slice(0, limit).map((row) => ({
        ...row,
        at: row.at.toISOString(),
        cluster: row.cluster?.name ?? null,
        queryText: texts.get(row.queryId) ?? null,
      }));
      return { items, nextCursor: rows[limit]?.id ?? null };
    }),
});

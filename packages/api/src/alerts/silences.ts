import { formatDuration } from "@cachedeck/core/time/duration";
import { duration } from "@cachedeck/core/time/duration-field";
import { DAY_MS } from "@cachedeck/core/time/units";
import { findActiveSilences } from "@cachedeck/db/alerts/stored";
import { z } from "zod";
import { change } from "../change.ts";
import { byId, id, label } from "../fleet/inputs.ts";
import { operationsIn, operatorProcedure, router, viewerProcedure } from "../trpc.ts";
import { nameScopes, resolveScope, scopeFields, scopeNames } from "./scope.ts";

const operation = operationsIn("Alerts");

const MAX_MS = 90 * DAY_MS;

const silence = scopeNames.extend({
  id: z.int(),
  node: z.string().nullable(),
  reason: z.string(),
  createdBy: z.string(),
  endsAt: z.iso.datetime(),
});

export const silencesRouter = router({
  list: viewerProcedure
    .meta(operation("GET", "/silences", "List the silences in force"))
    .output(z.object({ items: z.array(silence) }))
    .query(async ({ ctx }) => {
      const { prisma } = ctx.store;
      const rows = await nameScopes(prisma, await findActiveSilences(prisma, Date.now()));
      const nodes = await prisma.node.findMany({ select: { id: true, name: true } });
      const items = rows.map((row) => ({
        ...row,
        node: row.nodeId === null ? null : (nodes.find(({ id }) => id === row.nodeId)?.name ?? "a removed node"),
        endsAt: row.endsAt.toISOString(),
      }));
      return { items: items.toSorted((a, b) => a.endsAt.localeCompare(b.endsAt)) };
    }),

  create: operatorProcedure
    .meta(operation("POST", "/silences", "Mute the messages about a cache, a node, a cluster or everything"))
    .input(
      z.object({
        ...scopeFields,
        nodeId: id.optional().describe("Only alerts about this node."),
        for: duration.refine((ms) => ms > 0 && ms <= MAX_MS, "A silence lasts more than 0s and at most 90 days."),
        reason: label.default(""),
      }),
    )
    .output(byId)
    .mutation(({ ctx, input: { for: forMs, reason, ...named } }) =>
      change(ctx, "alerts", async (entities) => {
        const startsAt = new Date();
        const endsAt = new Date(startsAt.getTime() + forMs);
        const data = { ...(await resolveScope(entities, named)), reason, startsAt, endsAt, createdBy: ctx.actor.name };
        const summary = `Alerts silenced for ${formatDuration(forMs)}${reason && `: ${reason}`}`;
        return { kind: "alert.silenced", summary, after: named, result: await entities.silence.create({ data }) };
      }),
    ),

  end: operatorProcedure
    .meta(operation("DELETE", "/silences/{id}", "End a silence now"))
    .input(byId)
    .output(z.void())
    .mutation(({ ctx, input }) =>
      change(ctx, "alerts", async (entities) => {
        const now = new Date();
        const { reason } = await entities.silence.update({
          where: { ...input, endsAt: { gt: now } },
          data: { endsAt: now },
        });
        return { kind: "alert.unsilenced", summary: `Silence ended${reason && `: ${reason}`}` };
      }),
    ),
});

import { ALERT_ENDINGS, ALERT_KINDS, alertPath, alertReport } from "@cachedeck/core/alerts/alert";
import { isSilenced } from "@cachedeck/core/alerts/notices";
import { conflict, notFound } from "@cachedeck/core/fleet/problems";
import { findActiveSilences, findAlerts, type StoredAlert } from "@cachedeck/db/alerts/stored";
import type { Entities } from "@cachedeck/db/store";
import { z } from "zod";
import { change } from "../change.ts";
import { byId, id } from "../fleet/inputs.ts";
import { operationsIn, operatorProcedure, router, viewerProcedure } from "../trpc.ts";
import { mailRouter, outboxRouter, webhooksRouter } from "./delivery.ts";
import { rulesRouter } from "./rules.ts";
import { resolveScope, scopeFields } from "./scope.ts";
import { silencesRouter } from "./silences.ts";

const operation = operationsIn("Alerts");

const alert = alertReport.omit({ recoveredTitle: true }).extend({
  id: z.int(),
  kind: z.enum(ALERT_KINDS),
  queryId: z.int().nullable(),
  nodeId: z.int().nullable(),
  path: z.string().describe("The screen that shows it."),
  since: z.iso.datetime(),
  firedAt: z.iso.datetime(),
  notifiedAt: z.iso.datetime().nullable().describe("When a message about it was queued."),
  endedAt: z.iso.datetime().nullable(),
  ending: z.enum(ALERT_ENDINGS).nullable(),
  silenced: z.boolean(),
  acknowledgedBy: z.string().nullable(),
});

async function present(entities: Entities, rows: readonly StoredAlert[]): Promise<z.infer<typeof alert>[]> {
  const silences = await findActiveSilences(entities, Date.now());
  return rows.map((row) => ({
    ...row,
    ...row.report,
    path: alertPath({ ...row, sinceMs: row.since.getTime(), endedMs: row.endedAt?.getTime() ?? null }),
    since: row.since.toISOString(),
    firedAt: row.firedAt.toISOString(),
    notifiedAt: row.notifiedAt?.toISOString() ?? null,
    endedAt: row.endedAt?.toISOString() ?? null,
    silenced: row.endedAt === null && isSilenced(row, silences),
  }));
}

async function alertWithId(entities: Entities, alertId: number): Promise<StoredAlert> {
  const [row] = await findAlerts(entities, { where: { id: alertId } });
  if (!row) throw notFound(`There is no alert ${alertId}.`);
  return row;
}

async function firingAlert(entities: Entities, alertId: number): Promise<StoredAlert> {
  const row = await alertWithId(entities, alertId);
  if (row.endedAt) throw conflict("That alert has ended.", "Nothing more needs doing.");
  return row;
}

const ENDED_AT = { firing: null, ended: { not: null }, all: undefined };

export const alertsRouter = router({
  list: viewerProcedure
    .meta(operation("GET", "/alerts", "List alerts, newest first"))
    .input(
      z.object({
        ...scopeFields,
        state: z.enum(["firing", "ended", "all"]).default("firing"),
        limit: z.int().min(1).max(500).default(50),
        cursor: id.nullish().describe("The `nextCursor` of the page before."),
      }),
    )
    .output(z.object({ items: z.array(alert), total: z.int(), nextCursor: z.int().nullable() }))
    .query(async ({ ctx, input: { state, limit, cursor, ...scope } }) => {
      const { prisma } = ctx.store;
      const { clusterId, queryId } = await resolveScope(prisma, scope);
      const where = { clusterId: clusterId ?? undefined, queryId: queryId ?? undefined, endedAt: ENDED_AT[state] };
      const rows = await findAlerts(prisma, {
        where: { ...where, id: { lte: cursor ?? undefined } },
        orderBy: { id: "desc" },
        take: limit + 1,
      });
      const items = await present(prisma, rows.slice(0, limit));
      return { items, total: await prisma.alert.count({ where }), nextCursor: rows[limit]?.id ?? null };
    }),

  get: viewerProcedure
    .meta(operation("GET", "/alerts/{id}", "Get one alert"))
    .input(byId)
    .output(alert)
    .query(async ({ ctx: { store }, input }) =>
      alert.parse((await present(store.prisma, [await alertWithId(store.prisma, input.id)]))[0]),
    ),

  acknowledge: operatorProcedure
    .meta(operation("POST", "/alerts/{id}/acknowledge", "Say that you are dealing with an alert"))
    .input(byId)
    .output(z.void())
    .mutation(({ ctx, input }) =>
      change(ctx, "alerts", async (entities) => {
        const { report } = await firingAlert(entities, input.id);
        await entities.alert.update({
          where: input,
          data: { acknowledgedBy: ctx.actor.name, acknowledgedAt: new Date() },
        });
        return { kind: "alert.acknowledged", summary: `Alert acknowledged in ${report.cluster}: ${report.title}` };
      }),
    ),

  accept: operatorProcedure
    .meta(operation("POST", "/alerts/{id}/accept", "End a hit ratio alert, and take the new ratio as the baseline"))
    .input(byId)
    .output(z.void())
    .mutation(({ ctx, input }) =>
      change(ctx, "alerts", async (entities) => {
        const { kind, report } = await firingAlert(entities, input.id);
        if (kind !== "hit-ratio") {
          throw conflict(
            "Only a drop against a cache's own baseline can be accepted.",
            "Silence it, or change its rule.",
          );
        }
        await entities.alert.update({ where: input, data: { openKey: null, endedAt: new Date(), ending: "accepted" } });
        return { kind: "alert.accepted", summary: `Accepted as normal in ${report.cluster}: ${report.title}` };
      }),
    ),

  rules: rulesRouter,
  silences: silencesRouter,
  mail: mailRouter,
  webhooks: webhooksRouter,
  outbox: outboxRouter,
});

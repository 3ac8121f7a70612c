import { alertPath } from "@cachedeck/core/alerts/alert";
import { checkThreshold, describeCondition, RULE_METRICS, ruleFields } from "@cachedeck/core/alerts/rule";
import { conflict } from "@cachedeck/core/fleet/problems";
import { previewRule } from "@cachedeck/db/alerts/preview";
import { findRules } from "@cachedeck/db/alerts/stored";
import { z } from "zod";
import { change } from "../change.ts";
import { label } from "../fleet/inputs.ts";
import { operationsIn, operatorProcedure, router, viewerProcedure } from "../trpc.ts";
import { nameScopes, resolveScope, scopeFields, scopeNames } from "./scope.ts";

const operation = operationsIn("Alerts");

const MAX_RULES = 500;
const PREVIEW_FIRINGS = 50;

const rule = scopeNames.extend({
  name: z.string(),
  metric: z.enum(RULE_METRICS),
  threshold: z.number(),
  forMs: z.int(),
  recipients: z.array(z.string()),
  enabled: z.boolean(),
});

const preview = z.object({
  items: z.array(
    z.object({
      queryId: z.int(),
      sql: z.string(),
      path: z.string(),
      since: z.iso.datetime(),
      endedAt: z.iso.datetime().nullable(),
      value: z.number(),
    }),
  ),
  total: z.int(),
  caches: z.int().describe("How many caches were replayed."),
  cachesLeftOut: z.int(),
  stepMs: z.int().describe("The coarsest step of the history that was replayed. A shorter breach may be missed."),
});

export const rulesRouter = router({
  list: viewerProcedure
    .meta(operation("GET", "/alert-rules", "List alert rules"))
    .output(z.object({ items: z.array(rule) }))
    .query(async ({ ctx: { store } }) => ({
      items: await nameScopes(store.prisma, await findRules(store.prisma, {})),
    })),

  set: operatorProcedure
    .meta(operation("PUT", "/alert-rules/{name}", "Create or replace an alert rule"))
    .input(ruleFields.extend(scopeFields))
    .output(z.void())
    .mutation(({ ctx, input: { cluster, queryId, for: forMs, ...fields } }) =>
      change(ctx, "alerts", async (entities) => {
        checkThreshold(fields);
        const { name } = fields;
        const { nodeId: _, ...scope } = await resolveScope(entities, { cluster, queryId });
        const before = await entities.alertRule.findUnique({ where: { name }, omit: { id: true } });
        if (!before && (await entities.alertRule.count()) >= MAX_RULES) {
          throw conflict(`There are ${MAX_RULES} rules already.`, "Remove one, or give one rule a whole cluster.");
        }
        const after = { ...fields, ...scope, forMs };
        await entities.alertRule.upsert({ where: { name }, create: after, update: after });
        const summary = `Alert rule ${name} ${before ? "changed" : "created"}: ${describeCondition(after)}`;
        return { kind: "alert.rule-saved", summary, before, after };
      }),
    ),

  remove: operatorProcedure
    .meta(operation("DELETE", "/alert-rules/{name}", "Remove an alert rule"))
    .input(z.object({ name: label }))
    .output(z.void())
    .mutation(({ ctx, input }) =>
      change(ctx, "alerts", async (entities) => {
        const before = await entities.alertRule.delete({ where: input, omit: { id: true } });
        return { kind: "alert.rule-removed", summary: `Alert rule ${input.name} removed`, before };
      }),
    ),

  preview: viewerProcedure
    .meta(operation("GET", "/alert-preview", "Show when a rule would have fired over the last week"))
    .input(ruleFields.pick({ metric: true, threshold: true, for: true }).extend(scopeFields))
    .output(preview)
    .query(async ({ ctx: { store }, input: { metric, threshold, for: forMs, ...named } }) => {
      checkThreshold({ metric, threshold });
      const scope = await resolveScope(store.prisma, named);
      const { firings, ...basis } = await previewRule(store, { metric, threshold, forMs }, scope, Date.now());
      const items = firings.slice(0, PREVIEW_FIRINGS).map((firing) => ({
        ...firing,
        path: alertPath({ ...firing, nodeId: null }),
        since: new Date(firing.sinceMs).toISOString(),
        endedAt: firing.endedMs === null ? null : new Date(firing.endedMs).toISOString(),
      }));
      return { ...basis, items, total: firings.length };
    }),
});

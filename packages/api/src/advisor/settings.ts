import { isDeepStrictEqual } from "node:util";
import { type AdvisorSettings, AUTOPILOT_MODES } from "@cachedeck/core/advisor/settings";
import { observeOnly } from "@cachedeck/core/fleet/problems";
import { duration } from "@cachedeck/core/time/duration-field";
import { DAY_MS } from "@cachedeck/core/time/units";
import { readAdvisorSettings } from "@cachedeck/db/advisor/stored";
import { recordEvent } from "@cachedeck/db/events";
import { toJson } from "@cachedeck/db/json";
import type { Entities } from "@cachedeck/db/store";
import { z } from "zod";
import { byName, clusterNamed, label } from "../fleet/inputs.ts";
import { adminProcedure, operationsIn, viewerProcedure } from "../trpc.ts";

const operation = operationsIn("Advisor");
const path = "/clusters/{name}/advisor";

const ttlLimit = duration.pipe(z.number().min(1000, "must be at least 1s").max(DAY_MS, "must be at most 24h"));
const names = z.array(label.trim().min(1, "must not be empty")).max(200);

const advisorInfo = z.object({
  stalenessLimitMs: z.number(),
  corePrice: z.number().nullable(),
  currency: z.string(),
  autopilot: z.enum(AUTOPILOT_MODES),
  limits: z.object({
    maxTtlMs: z.number(),
    maxCaches: z.number(),
    minCores: z.number(),
    schemas: z.array(z.string()),
    deny: z.array(z.string()),
  }),
  plan: z
    .array(
      z.object({
        kind: z.enum(["create", "retune", "retire"]),
        queryId: z.number(),
        text: z.string(),
        ttlMs: z.number().nullable(),
        reason: z.string(),
      }),
    )
    .describe("What autopilot will do if the evidence holds, or in a dry run would"),
});

async function describeAdvisor(entities: Entities, clusterId: number): Promise<z.infer<typeof advisorInfo>> {
  const { plan, ...settings } = await readAdvisorSettings(entities, clusterId);
  const queries = await entities.query.findMany({
    where: { id: { in: plan.map(({ queryId }) => queryId) } },
    select: { id: true, text: true },
  });
  const texts = new Map(queries.map(({ id, text }) => [id, text]));
  return { ...settings, plan: plan.map((action) => ({ ...action, text: texts.get(action.queryId) ?? "" })) };
}

export const settingsProcedures = {
  settings: viewerProcedure
    .meta(operation("GET", path, "Read the advisor's settings and autopilot's plan"))
    .input(byName)
    .output(advisorInfo)
    .query(async ({ ctx: { store }, input }) =>
      describeAdvisor(store.prisma, (await clusterNamed(store.prisma, input.name)).id),
    ),

  configure: adminProcedure
    .meta(operation("PATCH", path, "Change the advisor's settings"))
    .input(
      z.strictObject({
        ...byName.shape,
        stalenessLimit: ttlLimit.optional().describe("No suggested TTL is longer"),
        corePrice: z.number().positive().max(1e9).nullable().optional().describe("For one core for a month"),
        currency: z
          .string()
          .regex(/^[A-Z]{3}$/, "must be three capital letters, such as USD")
          .optional(),
        autopilot: z.enum(AUTOPILOT_MODES).optional(),
        maxTtl: ttlLimit.optional(),
        maxCaches: z.number().int().min(0).max(200).optional(),
        minCores: z.number().positive().max(1000).optional().describe("What a new cache must be expected to free"),
        schemas: names.optional().describe("Empty means all"),
        deny: names.optional().describe("Autopilot leaves alone a query whose text holds one of these"),
      }),
    )
    .output(advisorInfo)
    .mutation(async ({ ctx: { store, actor }, input }) => {
      const cluster = await clusterNamed(store.prisma, input.name);
      const clusterId = cluster.id;
      if (input.autopilot === "on" && cluster.observeOnly) throw observeOnly(cluster.name);
      await store.prisma.$transaction(async (entities) => {
        await entities.$executeRaw`SELECT FROM "Cluster" WHERE id = ${clusterId} FOR NO KEY UPDATE`;
        const { plan: _plan, ...before } = await readAdvisorSettings(entities, clusterId);
        const { limits } = before;
        const after: AdvisorSettings = {
          stalenessLimitMs: input.stalenessLimit ?? before.stalenessLimitMs,
          corePrice: input.corePrice === undefined ? before.corePrice : input.corePrice,
          currency: input.currency ?? before.currency,
          autopilot: input.autopilot ?? before.autopilot,
          limits: {
            maxTtlMs: input.maxTtl ?? limits.maxTtlMs,
            maxCaches: input.maxCaches ?? limits.maxCaches,
            minCores: input.minCores ?? limits.minCores,
            schemas: input.schemas ?? limits.schemas,
            deny: input.deny ?? limits.deny,
          },
        };
        if (isDeepStrictEqual(before, after)) return;
        const data = { value: toJson(after), plan: [] };
        await entities.advisorSettings.upsert({ where: { clusterId }, create: { clusterId, ...data }, update: data });
        const summary =
          before.autopilot === after.autopilot ? "Advisor settings changed" : `Autopilot set to ${after.autopilot}`;
        await recordEvent(entities, actor, { kind: "cluster.advisor", summary, clusterId, before, after });
      });
      return describeAdvisor(store.prisma, clusterId);
    }),
};

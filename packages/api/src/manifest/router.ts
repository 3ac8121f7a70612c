import { hasRole } from "@cachedeck/core/access/role";
import { isRefusal } from "@cachedeck/core/caches/refusal";
import { ProblemError } from "@cachedeck/core/fleet/node";
import { parseManifest, refuseManifest } from "@cachedeck/core/manifest/parse";
import type { Entities } from "@cachedeck/db/store";
import { TRPCError } from "@trpc/server";
import { z } from "zod";
import { clusterNamed, label } from "../fleet/inputs.ts";
import { operationsIn, operatorProcedure, router, viewerProcedure } from "../trpc.ts";
import { change, Draft, type PlanOptions } from "./draft.ts";
import { exportManifest } from "./export.ts";
import { planCaches } from "./plan-caches.ts";
import { planRules } from "./plan-rules.ts";
import { planCluster } from "./target.ts";

const operation = operationsIn("Caches as code");
const MAX_LENGTH = 2_000_000;

const request = z.strictObject({
  yaml: z.string().max(MAX_LENGTH, "The file may have at most 2,000,000 characters"),
  cluster: label.optional().describe("Use a file that has one cluster on this cluster instead"),
  prune: z.boolean().default(false).describe("Remove the caches and alert rules that the file lacks"),
  skipUnseen: z.boolean().default(false).describe("Leave out queries that the cluster has not seen, and do the rest"),
});

const plan = z.object({
  changes: z.array(change),
  skipped: z.array(z.object({ line: z.number(), message: z.string() })),
  unlisted: z.number().describe("Caches and alert rules that the file lacks, and that prune would remove"),
});
export type Plan = z.infer<typeof plan>;

/** Checks the whole file against the fleet, and throws unless all of it can be carried out. */
async function draftPlan(entities: Entities, yaml: string, options: PlanOptions): Promise<Draft> {
  const parsed = parseManifest(yaml);
  const { clusters, alerts } = parsed.manifest;
  const draft = new Draft(parsed, options);
  if (options.cluster !== undefined) {
    await clusterNamed(entities, options.cluster);
    if (clusters.length !== 1) {
      draft.refuse(
        ["clusters"],
        `To use a file on ${options.cluster} it must have one cluster, not ${clusters.length}.`,
      );
      throw refuseManifest(draft.mistakes);
    }
  }
  const rules = await entities.alertRule.findMany();
  for (const [index, entry] of clusters.entries()) {
    const target = await planCluster(entities, draft, ["clusters", index], entry);
    await planCaches(entities, draft, target, entry.caches);
    await planRules(draft, target, entry.alerts, rules);
  }
  if (alerts) await planRules(draft, null, alerts, rules);
  if (draft.mistakes.length > 0) throw refuseManifest(draft.mistakes);
  return draft;
}

function describe({ steps, skipped, unlisted }: Draft): Plan {
  return { changes: steps, skipped, unlisted };
}

export const manifestRouter = router({
  export: viewerProcedure
    .meta(operation("GET", "/manifest", "Write clusters, caches and alert rules as YAML"))
    .input(z.object({ cluster: label.optional() }))
    .output(z.object({ yaml: z.string() }))
    .query(async ({ ctx, input }) => ({ yaml: await exportManifest(ctx.store.prisma, input.cluster) })),

  plan: viewerProcedure
    .meta(operation("POST", "/manifest/plan", "Show what applying a file would change"))
    .input(request)
    .output(plan)
    .query(async ({ ctx, input }) => describe(await draftPlan(ctx.store.prisma, input.yaml, input))),

  applyFile: operatorProcedure
    .meta(operation("POST", "/manifest/apply", "Make the fleet match a file"))
    .input(request)
    .output(plan)
    .mutation(async ({ ctx, input }) => {
      const draft = await draftPlan(ctx.store.prisma, input.yaml, input);
      if (draft.steps.some(({ subject }) => subject === "cluster") && !hasRole(ctx.actor.role, "admin")) {
        const message = "This file creates or changes a cluster, which needs the admin role. Nothing was changed.";
        throw new TRPCError({ code: "FORBIDDEN", message });
      }
      for (const [done, step] of draft.steps.entries()) {
        await step.run(ctx).catch((error: Error) => {
          if (error instanceof TRPCError ? error.code === "INTERNAL_SERVER_ERROR" : !isRefusal(error)) throw error;
          const message = `Stopped after ${done} of ${draft.steps.length} changes, at ${step.name}: ${error.message}`;
          throw new ProblemError({
            code: "conflict",
            message,
            fix: "Something changed meanwhile. Run the plan again.",
          });
        });
      }
      return describe(draft);
    }),
});

import { isProxy } from "@cachedeck/core/fleet/topology";
import { speedUp, TRIAL_STATES, trialResult } from "@cachedeck/core/trials/result";
import { placeholdersOf } from "@cachedeck/core/trials/statement";
import { findServers } from "@cachedeck/db/fleet/nodes";
import type { Trial } from "@cachedeck/db/generated/client";
import type { Typed } from "@cachedeck/db/json";
import { z } from "zod";
import { reason } from "../caches/outputs.ts";
import { byId, queryWithId } from "../fleet/inputs.ts";
import { problem } from "../fleet/outputs.ts";
import { operationsIn, operatorProcedure, router, viewerProcedure } from "../trpc.ts";
import { removeAccount, setAccount } from "./account.ts";
import { failAbandoned, newTrial, refusalsOf, startTrial } from "./start.ts";

const operation = operationsIn("Trials");
const LISTED = 50;

const trial = z.object({
  id: z.number(),
  queryId: z.number(),
  state: z.enum(TRIAL_STATES),
  values: z.array(z.string()),
  statement: z.string(),
  result: trialResult.nullable().describe("After a failure or a cancel, what had been measured by then"),
  speedUp: z.object({ first: z.number().nullable(), warm: z.number().nullable() }).describe("Of cached, by median"),
  problem: problem.nullable(),
  createdBy: z.string(),
  createdAt: z.string(),
});
type TrialInfo = z.infer<typeof trial>;

function describeTrial(row: Trial): TrialInfo {
  const typed = row as unknown as Typed<Trial, Pick<TrialInfo, "state" | "result" | "problem">>;
  const { first = null, warm = null, cached = null } = typed.result ?? {};
  return {
    ...typed,
    speedUp: { first: speedUp(first, cached), warm: speedUp(warm, cached) },
    createdAt: row.createdAt.toISOString(),
  };
}

export const trialsRouter = router({
  list: viewerProcedure
    .meta(operation("GET", "/queries/{id}/trials", "List a query's trials, and what one needs"))
    .input(byId)
    .output(
      z.object({
        items: z.array(trial).describe(`The newest ${LISTED}`),
        account: z.string().nullable(),
        placeholders: z.array(z.object({ isList: z.boolean(), before: z.string() })),
        refusals: z.array(reason).describe("Why it cannot be tried"),
        backends: z.array(z.string()),
        proxies: z.array(z.string()),
      }),
    )
    .query(async ({ ctx: { store }, input }) => {
      const query = await queryWithId(store.prisma, input.id);
      const { clusterId } = query;
      await failAbandoned(store, clusterId);
      const [rows, account, nodes] = await Promise.all([
        store.prisma.trial.findMany({ where: { queryId: query.id }, orderBy: { id: "desc" }, take: LISTED }),
        store.prisma.trialAccount.findUnique({ where: { clusterId } }),
        findServers(store.prisma, clusterId),
      ]);
      return {
        items: rows.map(describeTrial),
        account: account?.user ?? null,
        placeholders: placeholdersOf(query.text),
        refusals: refusalsOf(query),
        backends: nodes.filter((node) => node.profile && !isProxy(node)).map(({ name }) => name),
        proxies: nodes.filter(isProxy).map(({ name }) => name),
      };
    }),

  start: operatorProcedure
    .meta(operation("POST", "/queries/{id}/trials", "Try a query: first run, warm and cached"))
    .input(newTrial)
    .output(trial)
    .mutation(async ({ ctx: { store, actor }, input }) => describeTrial(await startTrial(store, actor, input))),

  get: viewerProcedure
    .meta(operation("GET", "/trials/{id}", "Read a trial"))
    .input(byId)
    .output(trial)
    .query(async ({ ctx: { store }, input }) => {
      await failAbandoned(store, (await store.prisma.trial.findUniqueOrThrow({ where: input })).clusterId);
      return describeTrial(await store.prisma.trial.findUniqueOrThrow({ where: input }));
    }),

  cancel: operatorProcedure
    .meta(operation("POST", "/trials/{id}/cancel", "Stop a running trial"))
    .input(byId)
    .output(trial)
    .mutation(async ({ ctx: { store }, input }) => {
      await store.prisma.trial.updateMany({ where: { ...input, state: "running" }, data: { state: "cancelled" } });
      return describeTrial(await store.prisma.trial.findUniqueOrThrow({ where: input }));
    }),

  remove: operatorProcedure
    .meta(operation("DELETE", "/trials/{id}", "Delete a trial and its sample values"))
    .input(byId)
    .output(z.void())
    .mutation(async ({ ctx: { store }, input }) => {
      await store.prisma.trial.delete({ where: input });
    }),

  setAccount,
  removeAccount,
});

import { ProblemError } from "@cachedeck/core/fleet/node";
import { conflict, notFound } from "@cachedeck/core/fleet/problems";
import { isProxy } from "@cachedeck/core/fleet/topology";
import { analyseStatement, MAX_STATEMENT_LENGTH } from "@cachedeck/core/safety/statement";
import { type Reason, verdictOf } from "@cachedeck/core/safety/verdict";
import { displayText, fingerprint } from "@cachedeck/core/sql/fingerprint";
import { duration } from "@cachedeck/core/time/duration-field";
import { TRIAL_LIMITS } from "@cachedeck/core/trials/result";
import { fillStatement, lacksSigns } from "@cachedeck/core/trials/statement";
import { type Actor, recordEvent } from "@cachedeck/db/events";
import { findServers, type StoredNode } from "@cachedeck/db/fleet/nodes";
import type { Query, Trial } from "@cachedeck/db/generated/client";
import type { Store } from "@cachedeck/db/store";
import { finishTrial } from "@cachedeck/db/trials/finish";
import { START_TRIAL } from "@cachedeck/db/trials/jobs";
import { z } from "zod";
import { byId, label, queryWithId } from "../fleet/inputs.ts";

/** A trial that is still marked as running this long after its limit has lost its control service. */
const GRACE_MS = 30_000;

export const newTrial = byId.extend({
  values: z.array(z.string().max(2000)).max(200).default([]).describe("One for each placeholder, in order"),
  text: z
    .string()
    .max(MAX_STATEMENT_LENGTH)
    .optional()
    .describe("The query's text with the + and - signs put back that ProxySQL drops. It must be the same query"),
  repeats: z.int().min(1).max(TRIAL_LIMITS.repeats).default(20).describe("How many warm runs, and how many cached"),
  timeLimit: duration
    .refine((ms) => ms >= 1000 && ms <= TRIAL_LIMITS.timeLimitMs, "must be from 1s to 2m")
    .prefault("30s"),
  backend: label.optional().describe("A node's name. By default the first backend that is up"),
  proxy: label.optional().describe("A node's name. By default one that holds the query's cache, or else any that can"),
});

/** Why the safety check refuses a query, or `statement`, which is the query with its values. Empty if it does not. */
export function refusalsOf(query: Query, statement: string = query.text): Reason[] {
  // The fingerprint of a text that was cut short ends in the engine's digest.
  const truncated = query.fingerprint.split(":").length > 2;
  const { reasons } = analyseStatement(statement, { truncated, schema: query.schema || null });
  return reasons.filter((reason) => verdictOf([reason]) === "unsafe");
}

export async function failAbandoned(store: Store, clusterId: number): Promise<void> {
  const trial = await store.prisma.trial.findUnique({ where: { runningOn: clusterId } });
  if (!trial || Date.now() < trial.createdAt.getTime() + trial.timeLimitMs + GRACE_MS) return;
  const message = "The control service stopped during this trial.";
  await finishTrial(store, trial.id, { code: "unavailable", message, fix: "Try again." });
}

/** A fingerprint leaves out plus and minus, and whatever else does not make a statement another query. */
function correctedText(query: Query, text: string | undefined): string {
  if (text === undefined) return query.text;
  const corrected = displayText(text);
  if (fingerprint(corrected) === fingerprint(query.text)) return corrected;
  throw new ProblemError({
    code: "other-query",
    message: "The corrected text is another query.",
    fix: "Only put back + and - signs.",
  });
}

function nodeNamed(nodes: StoredNode[], name: string, role: string): StoredNode {
  const node = nodes.find((each) => each.name === name);
  if (!node) throw notFound(`This cluster has no ${role} named ${name}.`, "The Fleet screen lists its nodes.");
  return node;
}

export async function startTrial(store: Store, actor: Actor, input: z.infer<typeof newTrial>): Promise<Trial> {
  const { prisma } = store;
  const query = await queryWithId(prisma, input.id);
  const { clusterId } = query;
  const refuse = (reasons: Reason[]): void => {
    if (reasons.length === 0) return;
    const fix = reasons.map(({ code, message }) => `${message} (${code})`).join(" ");
    throw new ProblemError({
      code: "unsafe",
      message: "The safety check refuses this statement, so it is not run.",
      fix,
    });
  };
  refuse(refusalsOf(query));
  const text = correctedText(query, input.text);
  const variants = await prisma.variant.findMany({ where: { queryId: query.id }, select: { text: true } });
  if (variants.some((variant) => lacksSigns(text, variant.text))) {
    throw new ProblemError({
      code: "signs-missing",
      message: "ProxySQL dropped a + or - from this query's text, and no backend has reported which.",
      fix: "Correct the text to put it back.",
    });
  }
  const statement = fillStatement(text, input.values);
  refuse(refusalsOf(query, statement));
  if (!(await prisma.trialAccount.findUnique({ where: { clusterId } }))) {
    throw conflict("This cluster has no account for trials.", "An admin can set one on any query's screen.");
  }

  const nodes = await findServers(prisma, clusterId);
  const backends = nodes.filter((node) => node.profile && !isProxy(node));
  const backend = input.backend
    ? nodeNamed(backends, input.backend, "backend")
    : backends.find(({ health }) => health === "up");
  if (!backend) throw conflict("This cluster has no backend that is up.", "Connect one on the Fleet screen.");
  await failAbandoned(store, clusterId);
  const [trial] = await prisma.trial.createManyAndReturn({
    skipDuplicates: true,
    data: {
      clusterId,
      queryId: query.id,
      values: input.values,
      statement,
      repeats: input.repeats,
      timeLimitMs: input.timeLimit,
      backendId: backend.id,
      proxyId: input.proxy ? nodeNamed(nodes.filter(isProxy), input.proxy, "proxy").id : null,
      runningOn: clusterId,
      createdBy: actor.name,
    },
  });
  if (!trial) throw conflict("Another trial is running on this cluster.", "Wait for it to end, or cancel it.");
  try {
    await store.jobs.ask(START_TRIAL, { trialId: trial.id });
  } catch (error) {
    if (error instanceof ProblemError) await finishTrial(store, trial.id, error.problem);
    throw error;
  }
  const summary = `Query tried on ${backend.name}`;
  await recordEvent(prisma, actor, { kind: "query.tried", summary, clusterId, queryId: query.id });
  return trial;
}

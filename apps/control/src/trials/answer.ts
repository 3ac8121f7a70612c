import { once } from "node:events";
import { type Problem, ProblemError } from "@cachedeck/core/fleet/node";
import { conflict } from "@cachedeck/core/fleet/problems";
import { formatDuration } from "@cachedeck/core/time/duration";
import { TRIAL_LIMITS } from "@cachedeck/core/trials/result";
import type { Trial as TrialRow } from "@cachedeck/db/generated/client";
import { toJson } from "@cachedeck/db/json";
import { finishTrial } from "@cachedeck/db/trials/finish";
import { CHECK_TRIAL_ACCOUNT, START_TRIAL } from "@cachedeck/db/trials/jobs";
import { checkTrialAccount } from "@cachedeck/engines/trial/account";
import { Trial } from "@cachedeck/engines/trial/run";
import { StatementError } from "@cachedeck/engines/wire/failures";
import type { Services } from "../services.ts";
import { backendTargets, planTrial } from "./plan.ts";

const CANCEL_CHECK_MS = 250;
const SYNTAX_ERROR = 1064;

const STOPPED: Problem = { code: "unavailable", message: "The control service stopped.", fix: "Try again." };
const CRASHED: Problem = { code: "unexpected", message: "The trial failed.", fix: "The control log has the cause." };

function outOfTime({ timeLimitMs }: TrialRow): Problem {
  return {
    code: "time-limit",
    message: `The trial was stopped at its time limit of ${formatDuration(timeLimitMs)}.`,
    fix: `Raise it, up to ${formatDuration(TRIAL_LIMITS.timeLimitMs)}, or use values that select less.`,
  };
}

function problemOf({ log }: Services, error: unknown): Problem {
  if (error instanceof StatementError) {
    const message = `The server refused the statement: ${error.serverMessage}`;
    const fix =
      error.errno === SYNTAX_ERROR
        ? "Check the values. If the text lacks a + or -, which ProxySQL drops, correct it."
        : "Check the values, and the trial account's grants.";
    return { code: error.problem.code, message, fix };
  }
  if (error instanceof ProblemError) {
    const tooLarge = error.problem.code === "answer-too-large";
    return tooLarge ? { ...error.problem, fix: "Use values that select fewer rows." } : error.problem;
  }
  log.error({ err: error }, "trial failed");
  return CRASHED;
}

async function carryOut(services: Services, row: TrialRow, stopping: AbortSignal): Promise<void> {
  const { store } = services;
  const { id } = row;
  const stop = new AbortController();
  const limit = setTimeout(() => stop.abort(new ProblemError(outOfTime(row))), row.timeLimitMs);
  // A cancel may come through any web server, so it is looked for in the store.
  const watch = setInterval(async () => {
    const running = await store.prisma.trial.count({ where: { id, state: "running" } }).catch(() => 0);
    if (running === 0) stop.abort(new ProblemError(STOPPED));
  }, CANCEL_CHECK_MS);
  let trial: Trial | undefined;
  let problem: Problem | null = null;
  try {
    const { plan, named } = await planTrial(services, row);
    trial = new Trial(plan, named, AbortSignal.any([stop.signal, stopping]));
    await trial.run();
  } catch (error) {
    problem = stopping.aborted ? STOPPED : problemOf(services, error);
  }
  clearTimeout(limit);
  clearInterval(watch);
  if (trial) await store.prisma.trial.updateMany({ where: { id }, data: { result: toJson(trial.result) } });
  await finishTrial(store, id, problem);
}

/** Carries out trials for any cluster until `signal` is aborted, and then stops those in hand. */
export async function answerTrials(services: Services, signal: AbortSignal): Promise<void> {
  const { store, log } = services;
  const running = new Set<Promise<unknown>>();

  await store.jobs.answer(CHECK_TRIAL_ACCOUNT, async ({ clusterId, ...login }) => {
    const targets = await backendTargets(services, clusterId, login);
    if (targets.length === 0) throw conflict("This cluster has no backend that is up.", "Connect one first.");
    await Promise.all(targets.map(checkTrialAccount));
    return null;
  });

  await store.jobs.answer(START_TRIAL, async ({ trialId }) => {
    const row = await store.prisma.trial.findUniqueOrThrow({ where: { id: trialId } });
    const work: Promise<unknown> = carryOut(services, row, signal)
      .catch((err: unknown) => log.error({ err }, "a trial's result could not be stored"))
      .finally(() => running.delete(work));
    running.add(work);
    return null;
  });

  if (!signal.aborted) await once(signal, "abort");
  await Promise.all(running);
}

import { pollInterval } from "@cachedeck/core/fleet/poll-interval";
import { PROBE } from "@cachedeck/db/fleet/commands";
import { readInstallationId } from "@cachedeck/db/installation";
import { openStore } from "@cachedeck/db/store";
import type { Logger } from "pino";
import { z } from "zod";
import { shareClusters } from "./cluster/share.ts";
import { probe } from "./fleet/probe.ts";
import { deliverMail } from "./mail/deliver.ts";
import type { Services } from "./services.ts";
import { answerTrials } from "./trials/answer.ts";

const settings = z.object({
  DATABASE_URL: z.string(),
  CACHEDECK_SECRET: z.string(),
  CACHEDECK_POLL_INTERVAL: pollInterval,
});

/** Runs one control replica until `signal` is aborted. */
export async function runControl(env: NodeJS.ProcessEnv, log: Logger, signal: AbortSignal): Promise<void> {
  const parsed = settings.safeParse(env);
  if (!parsed.success) throw new Error(z.prettifyError(parsed.error));
  const { DATABASE_URL: databaseUrl, CACHEDECK_SECRET: secret, CACHEDECK_POLL_INTERVAL: pollIntervalMs } = parsed.data;
  const store = await openStore({ databaseUrl, secret, onError: (err) => log.error({ err }, "store failure") });
  try {
    const services: Services = { store, log, pollIntervalMs, installationId: await readInstallationId(store.prisma) };
    await store.jobs.answer(PROBE, (request) => probe(services, request));
    await Promise.all([
      shareClusters(services, databaseUrl, signal),
      deliverMail(services, env, signal),
      answerTrials(services, signal),
    ]);
  } finally {
    await store.close();
  }
}

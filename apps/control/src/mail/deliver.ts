import { DEFAULT_SENDER, sender, smtpUrl } from "@cachedeck/core/alerts/addresses";
import { pruneAlerts } from "@cachedeck/db/alerts/stored";
import { sendNext } from "@cachedeck/db/mail/outbox";
import { publishEnvironmentServer } from "@cachedeck/db/mail/settings";
import { z } from "zod";
import { coalesced, every } from "../loop.ts";
import type { Services } from "../services.ts";
import { type Post, send } from "./channels.ts";

/** Signals wake the sender at once; this finds the retries. */
const SWEEP_MS = 2500;
const HOUSEKEEPING_MS = 60_000;

const environment = z.object({ SMTP_URL: smtpUrl.optional(), SMTP_FROM: sender.default(DEFAULT_SENDER) });

/** Sends everything that is due on one channel. */
export async function drain(
  post: Post,
  channel: "mail" | "webhook",
  now: () => number,
  signal?: AbortSignal,
): Promise<void> {
  while (!signal?.aborted && (await sendNext(post.store, channel, now(), (message) => send(post, message)))) {
    await post.store.signals.send({ topic: "alerts" });
  }
}

/** Empties the outbox until `signal` aborts. Any number of replicas may run it. */
export async function deliverMail(
  { store, log }: Services,
  env: NodeJS.ProcessEnv,
  signal: AbortSignal,
): Promise<void> {
  const parsed = environment.safeParse({ SMTP_URL: env.SMTP_URL || undefined, SMTP_FROM: env.SMTP_FROM || undefined });
  if (!parsed.success) throw new Error(z.prettifyError(parsed.error));
  const { SMTP_URL: url, SMTP_FROM: from } = parsed.data;
  const baseUrl = (env.CACHEDECK_URL || "http://127.0.0.1:3000").replace(/\/+$/, "");
  const post: Post = { store, baseUrl, server: url ? { url, from } : null };
  const report = (error: unknown): void => log.error({ err: error }, "The outbox could not be read or written");

  // One sender for each channel, so that a silent mail server holds no webhook up.
  const senders = (["mail", "webhook"] as const).map((channel) =>
    coalesced(() => drain(post, channel, Date.now, signal).catch(report)),
  );
  const unsubscribe = store.signals.subscribe(({ topic }) => {
    if (topic === "alerts") for (const wake of senders) void wake();
  });
  async function keepHouse(): Promise<void> {
    await publishEnvironmentServer(store.prisma, post.server);
    await pruneAlerts(store.prisma, Date.now());
  }
  await Promise.all([
    every(HOUSEKEEPING_MS, signal, () => keepHouse().catch(report)),
    ...senders.map((wake) => every(SWEEP_MS, signal, wake)),
  ]);
  unsubscribe();
  await Promise.all(senders.map((wake) => wake()));
}

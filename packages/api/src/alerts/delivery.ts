import { setTimeout as sleep } from "node:timers/promises";
import { sender, smtpUrl, webhookUrl } from "@cachedeck/core/alerts/addresses";
import { ProblemError } from "@cachedeck/core/fleet/node";
import { conflict, notFound } from "@cachedeck/core/fleet/problems";
import { DAY_MS } from "@cachedeck/core/time/units";
import { addMessage, type Envelope, retryNow } from "@cachedeck/db/mail/outbox";
import { readMailStatus, saveMailServer } from "@cachedeck/db/mail/settings";
import type { Store } from "@cachedeck/db/store";
import { z } from "zod";
import { change } from "../change.ts";
import { label, newName } from "../fleet/inputs.ts";
import { adminProcedure, operationsIn, operatorProcedure, router, viewerProcedure } from "../trpc.ts";

const operation = operationsIn("Alerts");

const TEST = { waitMs: 25_000, pollMs: 100 };
const MAX_WEBHOOKS = 20;

/** Sends through the outbox, as an alert would go, but with one attempt. Throws the reason if that fails. */
async function sendTest({ store, baseUrl }: { store: Store; baseUrl: string }, envelope: Envelope): Promise<void> {
  const text = `This is a test from Cachedeck at ${baseUrl}. Alerts will reach you the same way.`;
  const letter = { type: "letter" as const, subject: "[Cachedeck] Test message", text };
  const id = await addMessage(store.prisma, store.secrets, letter, { ...envelope, expiresInMs: 0 }, Date.now());
  await store.signals.send({ topic: "alerts" });
  for (let waitedMs = 0; waitedMs < TEST.waitMs; waitedMs += TEST.pollMs) {
    await sleep(TEST.pollMs);
    const { state, error } = await store.prisma.outboxMessage.findUniqueOrThrow({ where: { id } });
    if (state === "sent") return;
    if (error)
      throw new ProblemError({ code: "undelivered", message: error, fix: "Check the address, then test again." });
  }
  throw new ProblemError({
    code: "unavailable",
    message: "No control service has sent the test yet.",
    fix: "Check that one is running. The message waits in the outbox.",
  });
}

const mailStatus = z.object({ source: z.enum(["settings", "environment"]), server: z.string(), from: z.string() });

export const mailRouter = router({
  get: adminProcedure
    .meta(operation("GET", "/mail", "Show the mail server in use, without its password"))
    .output(z.object({ current: mailStatus.nullable() }))
    .query(async ({ ctx }) => ({ current: await readMailStatus(ctx.store.prisma) })),

  set: adminProcedure
    .meta(operation("PUT", "/mail", "Set the mail server, in place of SMTP_URL and SMTP_FROM"))
    .input(z.object({ url: smtpUrl, from: sender }))
    .output(z.void())
    .mutation(async ({ ctx, input }) => {
      await change(ctx, "alerts", async (entities) => {
        await saveMailServer(entities, ctx.store.secrets, input);
        return { kind: "alert.mail-changed", summary: `Mail server set to ${new URL(input.url).host}` };
      });
      await retryNow(ctx.store);
    }),

  remove: adminProcedure
    .meta(operation("DELETE", "/mail", "Forget the saved mail server, and use the environment's again"))
    .output(z.void())
    .mutation(({ ctx }) =>
      change(ctx, "alerts", async (entities) => {
        await saveMailServer(entities, ctx.store.secrets, null);
        return { kind: "alert.mail-changed", summary: "Saved mail server removed" };
      }),
    ),

  test: adminProcedure
    .meta(operation("POST", "/mail/test", "Send a test email, and wait for the mail server to accept it"))
    .input(z.object({ to: z.email().max(254).optional().describe("Yourself, unless given.") }))
    .output(z.void())
    .mutation(({ ctx, input }) => sendTest(ctx, { recipients: [input.to ?? ctx.actor.name] })),
});

const byWebhookName = z.object({ name: label });

export const webhooksRouter = router({
  list: adminProcedure
    .meta(operation("GET", "/webhooks", "List webhooks, without the secret part of their addresses"))
    .output(z.object({ items: z.array(z.object({ name: z.string(), origin: z.string() })) }))
    .query(async ({ ctx }) => ({
      items: await ctx.store.prisma.webhook.findMany({
        select: { name: true, origin: true },
        orderBy: { name: "asc" },
      }),
    })),

  set: adminProcedure
    .meta(operation("PUT", "/webhooks/{name}", "Create or replace a webhook, which gets every alert in Slack's format"))
    .input(z.object({ name: newName, url: webhookUrl }))
    .output(z.void())
    .mutation(({ ctx, input: { name, url } }) =>
      change(ctx, "alerts", async (entities) => {
        if ((await entities.webhook.count({ where: { name: { not: name } } })) >= MAX_WEBHOOKS) {
          throw conflict(`There are ${MAX_WEBHOOKS} webhooks already.`, "Remove one.");
        }
        const data = { name, origin: new URL(url).origin, sealedUrl: ctx.store.secrets.seal(url) };
        await entities.webhook.upsert({ where: { name }, create: data, update: data });
        return { kind: "alert.webhook-saved", summary: `Webhook ${name} set to ${data.origin}` };
      }),
    ),

  remove: adminProcedure
    .meta(operation("DELETE", "/webhooks/{name}", "Remove a webhook"))
    .input(byWebhookName)
    .output(z.void())
    .mutation(({ ctx, input }) =>
      change(ctx, "alerts", async (entities) => {
        await entities.webhook.delete({ where: input });
        return { kind: "alert.webhook-removed", summary: `Webhook ${input.name} removed` };
      }),
    ),

  test: adminProcedure
    .meta(operation("POST", "/webhooks/{name}/test", "Post a test message, and wait for the answer"))
    .input(byWebhookName)
    .output(z.void())
    .mutation(async ({ ctx, input }) => {
      const webhook = await ctx.store.prisma.webhook.findUnique({ where: input });
      if (!webhook) throw notFound(`There is no webhook named ${input.name}.`);
      await sendTest(ctx, { webhookId: webhook.id });
    }),
});

const message = z.object({
  id: z.int(),
  subject: z.string(),
  to: z.string(),
  state: z.string().describe('"waiting", "sent" or "failed".'),
  attempts: z.int(),
  error: z.string().nullable(),
  createdAt: z.iso.datetime(),
});

export const outboxRouter = router({
  status: viewerProcedure
    .meta(operation("GET", "/outbox/status", "Say whether alerts are getting out"))
    .output(z.object({ hasChannel: z.boolean(), undelivered: z.int(), error: z.string().nullable() }))
    .query(async ({ ctx }) => {
      const { prisma } = ctx.store;
      const hasMail = (await readMailStatus(prisma)) !== null;
      const hasChannel = hasMail || (await prisma.webhook.count()) > 0;
      const lately = { gt: new Date(Date.now() - 2 * DAY_MS) };
      const stuck = await prisma.outboxMessage.findMany({
        // Only alerts have a lane. An installation with only webhooks is not failing to send mail.
        where: {
          lane: { not: null },
          state: { not: "sent" },
          createdAt: lately,
          ...(!hasMail && { webhookId: { not: null } }),
        },
        select: { error: true },
        orderBy: { id: "desc" },
      });
      const error = stuck.find((each) => each.error)?.error ?? null;
      return { hasChannel, undelivered: error ? stuck.length : 0, error };
    }),

  list: adminProcedure
    .meta(operation("GET", "/outbox", "List the latest messages, and what became of each"))
    .input(z.object({ limit: z.int().min(1).max(200).default(25) }))
    .output(z.object({ items: z.array(message) }))
    .query(async ({ ctx, input }) => {
      const rows = await ctx.store.prisma.outboxMessage.findMany({
        omit: { sealedContent: true },
        include: { webhook: { select: { name: true } } },
        orderBy: { id: "desc" },
        take: input.limit,
      });
      const items = rows.map((row) => ({
        ...row,
        to: row.webhook ? `Webhook ${row.webhook.name}` : row.recipients.join(", ") || "The admins",
        createdAt: row.createdAt.toISOString(),
      }));
      return { items };
    }),

  retry: operatorProcedure
    .meta(operation("POST", "/outbox/retry", "Try the waiting messages again now"))
    .output(z.void())
    .mutation(({ ctx }) => retryNow(ctx.store)),
});

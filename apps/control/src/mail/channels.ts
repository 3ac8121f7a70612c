import type { MessageContent } from "@cachedeck/core/alerts/notices";
import { renderHtml } from "@cachedeck/core/alerts/render/html";
import { renderSlack } from "@cachedeck/core/alerts/render/slack";
import { renderText, subjectOf } from "@cachedeck/core/alerts/render/text";
import { clip } from "@cachedeck/core/words";
import type { DueMessage, Outcome } from "@cachedeck/db/mail/outbox";
import { type MailServer, readSavedMailServer } from "@cachedeck/db/mail/settings";
import type { Store } from "@cachedeck/db/store";
import { createTransport } from "nodemailer";

export interface Post {
  store: Store;
  baseUrl: string;
  /** From the environment. */
  server: MailServer | null;
}

const TIMEOUT_MS = 10_000;

function failure(error: string, permanent = false): Outcome {
  return { sent: false, error: clip(error, 400), permanent };
}

async function sendMail(post: Post, message: DueMessage, content: MessageContent): Promise<Outcome> {
  const { store, baseUrl } = post;
  const server = (await readSavedMailServer(store)) ?? post.server;
  if (!server) return failure("No mail server is set. An admin can set one under Settings, Mail.");
  const admins = await store.prisma.user.findMany({ where: { role: "admin" }, orderBy: { email: "asc" } });
  const to = message.recipients.length > 0 ? message.recipients : admins.map(({ email }) => email);
  if (to.length === 0) return failure("There is no admin to send this to.");
  const body =
    content.type === "letter"
      ? { text: content.text, html: content.html }
      : { text: renderText(content, baseUrl), html: renderHtml(content, baseUrl) };
  const timeouts = { connectionTimeout: TIMEOUT_MS, greetingTimeout: TIMEOUT_MS, socketTimeout: 3 * TIMEOUT_MS };
  const { rejected } = await createTransport({ url: server.url, ...timeouts }).sendMail({
    ...body,
    from: server.from,
    to,
    subject: subjectOf(content),
    messageId: `<${message.uuid}@cachedeck>`,
    headers: { "Auto-Submitted": "auto-generated" },
  });
  return { sent: true, error: rejected.length > 0 ? `The mail server refused ${rejected.join(", ")}.` : undefined };
}

async function callWebhook(url: string, body: object): Promise<Outcome> {
  const response = await fetch(url, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify(body),
    redirect: "manual",
    signal: AbortSignal.timeout(TIMEOUT_MS),
  });
  await response.body?.cancel();
  const { ok, status } = response;
  if (ok) return { sent: true };
  if (status < 400)
    return failure(`The webhook answered ${status}. Redirects are not followed: give the final address.`, true);
  return failure(`The webhook answered ${status}.`, status < 500 && status !== 408 && status !== 429);
}

export async function send(post: Post, message: DueMessage): Promise<Outcome> {
  const { secrets } = post.store;
  try {
    const content = JSON.parse(secrets.open(message.sealedContent)) as MessageContent;
    if (message.sealedUrl === null) return await sendMail(post, message, content);
    return await callWebhook(secrets.open(message.sealedUrl), renderSlack(content, post.baseUrl));
  } catch (error) {
    // fetch says only "fetch failed", and keeps the reason in the cause.
    const { message: text, cause } = error as Error;
    const reason = error instanceof TypeError && cause instanceof Error ? cause.message || text : text;
    return failure(`Could not deliver to the ${message.sealedUrl === null ? "mail server" : "webhook"}: ${reason}`);
  }
}

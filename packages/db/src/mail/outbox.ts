import type { Letter, MessageContent } from "@cachedeck/core/alerts/notices";
import { subjectOf } from "@cachedeck/core/alerts/render/text";
import { DAY_MS } from "@cachedeck/core/time/units";
import type { Secrets } from "../secrets.ts";
import { type Entities, inTransaction, type Store } from "../store.ts";

const RETRY = { firstMs: 5000, maxMs: 60_000 };

export interface Envelope {
  /** An email if absent. */
  webhookId?: number;
  /** The admins if empty. */
  recipients?: string[];
  lane?: string;
  expiresInMs?: number;
}

/** Adds a message inside the caller's transaction, and returns its id. Signal "alerts" after the commit. */
export async function addMessage(
  entities: Entities,
  secrets: Secrets,
  content: MessageContent,
  { expiresInMs = DAY_MS, recipients = [], ...envelope }: Envelope,
  nowMs: number,
): Promise<number> {
  const { id } = await entities.outboxMessage.create({
    data: {
      ...envelope,
      recipients,
      subject: subjectOf(content),
      sealedContent: secrets.seal(JSON.stringify(content)),
      createdAt: new Date(nowMs),
      dueAt: new Date(nowMs),
      expiresAt: new Date(nowMs + expiresInMs),
    },
    select: { id: true },
  });
  return id;
}

export async function enqueueMail(
  store: Store,
  { to, expiresInMs, ...letter }: Omit<Letter, "type"> & { to: string[]; expiresInMs?: number },
): Promise<number> {
  const envelope = { recipients: to, expiresInMs };
  const id = await addMessage(store.prisma, store.secrets, { type: "letter", ...letter }, envelope, Date.now());
  await store.signals.send({ topic: "alerts" });
  return id;
}

export interface DueMessage {
  id: number;
  uuid: string;
  recipients: string[];
  sealedContent: string;
  /** The webhook's address; null for an email. */
  sealedUrl: string | null;
  attempts: number;
  expiresAt: Date;
}

/** `error` on a sent message names the recipients that were refused. */
export type Outcome = { sent: true; error?: string } | { sent: false; error: string; permanent: boolean };

/**
 * Tries the next message that is due, and says whether there was one. Its row stays locked meanwhile, so other replicas
 * pass it over, and take it up at once if this one dies.
 */
export function sendNext(
  store: Store,
  channel: "mail" | "webhook",
  nowMs: number,
  send: (message: DueMessage) => Promise<Outcome>,
): Promise<boolean> {
  return inTransaction(store.pool, async (sql) => {
    const { rows } = await sql.query<DueMessage>(
      `SELECT m.id, m.uuid, m.recipients, m."sealedContent", w."sealedUrl", m.attempts, m."expiresAt"
       FROM "OutboxMessage" m LEFT JOIN "Webhook" w ON w.id = m."webhookId"
       WHERE m.state = 'waiting' AND m."dueAt" <= $1 AND (m."webhookId" IS NULL) = $2
         AND NOT EXISTS (SELECT FROM "OutboxMessage" e WHERE e.state = 'waiting' AND e.lane = m.lane AND e.id < m.id)
       ORDER BY m."dueAt", m.id LIMIT 1 FOR UPDATE OF m SKIP LOCKED`,
      [new Date(nowMs), channel === "mail"],
    );
    const [message] = rows;
    if (!message) return false;
    const outcome = await send(message);
    const givesUp = !outcome.sent && (outcome.permanent || nowMs >= message.expiresAt.getTime());
    const state = outcome.sent ? "sent" : givesUp ? "failed" : "waiting";
    const dueAt = new Date(nowMs + Math.min(RETRY.firstMs * 2 ** message.attempts, RETRY.maxMs));
    await sql.query(
      `UPDATE "OutboxMessage" SET state = $2, error = $3, "dueAt" = $4, "sentAt" = $5, attempts = attempts + 1,
         "sealedContent" = CASE WHEN $2 = 'waiting' THEN "sealedContent" END
       WHERE id = $1`,
      [message.id, state, outcome.error ?? null, dueAt, outcome.sent ? new Date(nowMs) : null],
    );
    return true;
  });
}

/** Ends the wait between attempts, as when the settings have been mended. */
export async function retryNow(store: Store): Promise<void> {
  await store.prisma.outboxMessage.updateMany({ where: { state: "waiting" }, data: { dueAt: new Date() } });
  await store.signals.send({ topic: "alerts" });
}

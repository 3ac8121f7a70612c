import type { Role } from "@cachedeck/core/access/role";
import type { User } from "@cachedeck/db/generated/client";
import { enqueueMail } from "@cachedeck/db/mail/outbox";
import { readMailStatus } from "@cachedeck/db/mail/settings";
import type { Store } from "@cachedeck/db/store";
import { role } from "./fields.ts";
import { type IssuedLink, issueLink } from "./links.ts";

type SentLink = IssuedLink & { mailed: boolean };

export async function sendInvitation(
  store: Store,
  baseUrl: string,
  invitee: { email: string; role: Role },
  inviter: string,
): Promise<SentLink> {
  const link = await issueLink(store.prisma, baseUrl, { kind: "invitation", ...invitee });
  const opening = `${inviter} has invited you to Cachedeck, the console for MySQL query caching, as ${invitee.role}. Join here:`;
  return mailLink(store, link, invitee.email, "You are invited to Cachedeck", opening);
}

export async function sendReset(store: Store, baseUrl: string, user: User): Promise<SentLink> {
  const link = await issueLink(store.prisma, baseUrl, {
    kind: "reset",
    email: user.email,
    role: role.parse(user.role),
  });
  const opening = "Your password stays as it is unless you choose a new one here:";
  return mailLink(store, link, user.email, "Reset your Cachedeck password", opening);
}

async function mailLink(
  store: Store,
  link: IssuedLink,
  to: string,
  subject: string,
  opening: string,
): Promise<SentLink> {
  if (!(await readMailStatus(store.prisma))) return { ...link, mailed: false };
  const expiry = new Date(link.expiresAt);
  const text = `${opening}\n\n${link.url}\n\nThe link works once, until ${expiry.toUTCString()}.\n`;
  await enqueueMail(store, { to: [to], subject, text, expiresInMs: expiry.getTime() - Date.now() });
  return { ...link, mailed: true };
}

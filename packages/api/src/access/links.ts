import type { Role } from "@cachedeck/core/access/role";
import { HOUR_MS } from "@cachedeck/core/time/units";
import type { AccessLink } from "@cachedeck/db/generated/client";
import type { Entities } from "@cachedeck/db/store";
import { hashSecret, newSecret } from "./secret.ts";

const LIFETIMES_MS = {
  setup: 24 * HOUR_MS,
  invitation: 7 * 24 * HOUR_MS,
  reset: 24 * HOUR_MS,
  "sign-in": 24 * HOUR_MS,
};

export type LinkKind = keyof typeof LIFETIMES_MS;

export interface IssuedLink {
  url: string;
  expiresAt: string;
}

/** Makes a link that works once, in place of any earlier one of its kind for that address. */
export async function issueLink(
  entities: Entities,
  baseUrl: string,
  { kind, email, role }: { kind: LinkKind; email: string; role: Role },
): Promise<IssuedLink> {
  const secret = newSecret();
  const link = { role, hash: hashSecret(secret), expiresAt: new Date(Date.now() + LIFETIMES_MS[kind]) };
  await entities.accessLink.upsert({
    where: { kind_email: { kind, email } },
    create: { kind, email, ...link },
    update: link,
  });
  return { url: new URL(`/link/${secret}`, baseUrl).href, expiresAt: link.expiresAt.toISOString() };
}

/** `null` when the link is unknown, used or expired. */
export async function findLink(entities: Entities, secret: string): Promise<(AccessLink & { kind: LinkKind }) | null> {
  const link = await entities.accessLink.findUnique({
    where: { hash: hashSecret(secret), expiresAt: { gt: new Date() } },
  });
  if (!link || (link.kind === "setup" && (await entities.user.count()) > 0)) return null;
  return { ...link, kind: link.kind as LinkKind };
}

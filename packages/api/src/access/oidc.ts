import type { Role } from "@cachedeck/core/access/role";
import { ProblemError } from "@cachedeck/core/fleet/node";
import { readSetting } from "@cachedeck/db/settings";
import type { Entities } from "@cachedeck/db/store";
import { z } from "zod";
import { role } from "./fields.ts";

export const OIDC_PROVIDER = "oidc";
export const OIDC_SETTING = "oidc";

export const oidcSettings = z.object({
  name: z.string(),
  issuer: z.string(),
  clientId: z.string(),
  /** People with a verified address at one of these join as viewers, uninvited. */
  domains: z.array(z.string()),
});

const storedOidc = oidcSettings.extend({ sealedClientSecret: z.string() });
export type Oidc = z.infer<typeof storedOidc>;

export async function readOidc(entities: Entities): Promise<Oidc | null> {
  const setting = await readSetting(entities, OIDC_SETTING);
  return setting ? storedOidc.parse(setting) : null;
}

export function discoveryUrl(issuer: string): string {
  return `${issuer.replace(/\/+$/, "")}/.well-known/openid-configuration`;
}

const discovery = z.object({
  issuer: z.url(),
  authorization_endpoint: z.url(),
  token_endpoint: z.url(),
  jwks_uri: z.url(),
});

export async function proveIssuer(issuer: string): Promise<void> {
  const url = discoveryUrl(issuer);
  try {
    discovery.parse(await (await fetch(url, { signal: AbortSignal.timeout(5000) })).json());
  } catch (cause) {
    const message = `${url} gave no OpenID Connect configuration.`;
    const fix = "Copy the issuer address from your provider, and check that this server can reach it.";
    throw new ProblemError({ code: "oidc-discovery", message, fix }, { cause });
  }
}

/** The role that a newcomer from the provider gets, or `null` if they may not join. */
export async function newcomerRole(entities: Entities, { domains }: Oidc, email: string): Promise<Role | null> {
  const invitation = await entities.accessLink.findUnique({
    where: { kind_email: { kind: "invitation", email }, expiresAt: { gt: new Date() } },
  });
  if (invitation) return role.parse(invitation.role);
  return domains.some((domain) => email.endsWith(`@${domain}`)) ? "viewer" : null;
}

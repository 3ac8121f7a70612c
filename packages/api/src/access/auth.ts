import { PASSWORD_LENGTH } from "@cachedeck/core/access/password";
import { recordEvent } from "@cachedeck/db/events";
import { readMailStatus } from "@cachedeck/db/mail/settings";
import type { Store } from "@cachedeck/db/store";
import { type Auth, type BetterAuthOptions, type BetterAuthPlugin, betterAuth } from "better-auth";
import { prismaAdapter } from "better-auth/adapters/prisma";
import { APIError, createAuthEndpoint, createAuthMiddleware } from "better-auth/api";
import { setSessionCookie } from "better-auth/cookies";
import { genericOAuth } from "better-auth/plugins/generic-oauth";
import { z } from "zod";
import { logError } from "../log.ts";
import { email } from "./fields.ts";
import { sendReset } from "./link-mail.ts";
import { discoveryUrl, newcomerRole, OIDC_PROVIDER, type Oidc } from "./oidc.ts";
import { PASSWORD_PROVIDER } from "./people.ts";
import { redeemLink, redemption } from "./redeem.ts";
import { countTry, forgetTries } from "./throttle.ts";

const SESSION_LIFETIME_S = 14 * 86_400;

export interface AuthSettings {
  store: Store;
  secret: string;
  /** The address of the console, with no trailing slash. */
  baseUrl: string;
}

function baseOptions({ store, secret, baseUrl }: AuthSettings): BetterAuthOptions {
  return {
    baseURL: baseUrl,
    secret,
    database: prismaAdapter(store.prisma, { provider: "postgresql" }),
    telemetry: { enabled: false },
    logger: { level: "error", log: (_level, message, cause) => logError(message, { cause: cause?.message }) },
    // Its limiter trusts a header that any client can set. See throttle.ts.
    rateLimit: { enabled: false },
    // Origins are checked for the whole API at once, before a request gets here.
    advanced: { cookiePrefix: "cachedeck", disableCSRFCheck: true, useSecureCookies: baseUrl.startsWith("https:") },
    session: { expiresIn: SESSION_LIFETIME_S, disableSessionRefresh: true },
    user: { additionalFields: { role: { type: "string", required: false, input: false } } },
    onAPIError: { errorURL: `${baseUrl}/sign-in` },
  };
}

/** Sessions, passwords and one-time links. */
export function createAuth(settings: AuthSettings): Auth {
  const { pool, prisma } = settings.store;
  return betterAuth<BetterAuthOptions>({
    ...baseOptions(settings),
    emailAndPassword: {
      enabled: true,
      disableSignUp: true,
      minPasswordLength: PASSWORD_LENGTH.min,
      maxPasswordLength: PASSWORD_LENGTH.max,
    },
    plugins: [linkPlugin(settings)],
    hooks: {
      after: createAuthMiddleware(async ({ path, context: { newSession } }) => {
        if (!newSession) return;
        const { email } = newSession.user;
        await forgetTries(pool, "password", email);
        if (path !== "/change-password") return;
        await recordEvent(
          prisma,
          { name: email, via: "web" },
          { kind: "access.password-changed", summary: "Changed their password" },
        );
      }),
    },
  });
}

function linkPlugin({ store, baseUrl }: AuthSettings): BetterAuthPlugin {
  return {
    id: "links",
    endpoints: {
      redeem: createAuthEndpoint("/redeem-link", { method: "POST", body: redemption }, async (ctx) => {
        const user = await store.prisma.$transaction((entities) => redeemLink(entities, ctx.body));
        await setSessionCookie(ctx, { user, session: await ctx.context.internalAdapter.createSession(user.id) });
        return ctx.json({});
      }),
      // The answer is the same for every address, so that it does not tell who has joined.
      forgot: createAuthEndpoint("/forgot-password", { method: "POST", body: z.object({ email }) }, async (ctx) => {
        await countTry(store.pool, "reset-mail", ctx.body.email);
        // Someone who uses only single sign-on must not be able to mail themselves a way round it.
        const accounts = { some: { providerId: PASSWORD_PROVIDER } };
        const user = await store.prisma.user.findUnique({ where: { email: ctx.body.email, accounts } });
        if (user && (await readMailStatus(store.prisma))) await sendReset(store, baseUrl, user);
        return ctx.json({});
      }),
    },
  };
}

/** Made for each step of a single sign-on, so that no other request waits on the provider or sees old settings. */
export function createOidcAuth(settings: AuthSettings, oidc: Oidc): Auth {
  const { prisma, secrets } = settings.store;
  const provider = {
    providerId: OIDC_PROVIDER,
    discoveryUrl: discoveryUrl(oidc.issuer),
    clientId: oidc.clientId,
    clientSecret: secrets.open(oidc.sealedClientSecret),
    scopes: ["openid", "email", "profile"],
    requireIdTokenVerification: true,
    disableProviderLogout: true,
  };
  // The provider only says who someone is. Its tokens are of no further use, so none is stored.
  const withoutTokens = async (): Promise<{ data: object }> => ({
    data: { accessToken: null, refreshToken: null, idToken: null },
  });
  return betterAuth<BetterAuthOptions>({
    ...baseOptions(settings),
    plugins: [genericOAuth({ config: [provider] })],
    databaseHooks: {
      account: { create: { before: withoutTokens }, update: { before: withoutTokens } },
      user: {
        create: {
          async before({ email, name, emailVerified }) {
            const role = emailVerified && (await newcomerRole(prisma, oidc, email));
            if (!role) throw new APIError("FORBIDDEN", { code: "not_invited", message: "not_invited" });
            return { data: { role, name: name || email } };
          },
          async after({ email, role }) {
            await prisma.accessLink.deleteMany({ where: { email } });
            const summary = `Joined as ${role} through ${oidc.name}`;
            await recordEvent(prisma, { name: email, via: "web" }, { kind: "access.joined", summary });
          },
        },
      },
    },
  });
}

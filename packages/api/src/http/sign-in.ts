import { TRPCError } from "@trpc/server";
import type { Auth } from "better-auth";
import { isAPIError } from "better-auth/api";
import { z } from "zod";
import { type AuthSettings, createOidcAuth } from "../access/auth.ts";
import { OIDC_PROVIDER, readOidc } from "../access/oidc.ts";
import { countTry } from "../access/throttle.ts";
import { badInput } from "../errors.ts";
import { clientAddress } from "./request.ts";

export const AUTH_PREFIX = "/api/auth";

/** The only parts of better-auth that can be reached from outside. */
const PASSWORD_PATHS = ["/sign-in/email", "/sign-out", "/change-password", "/forgot-password", "/redeem-link"];

export async function handleSignIn(request: Request, auth: Auth, settings: AuthSettings): Promise<Response> {
  const path = new URL(request.url).pathname.slice(AUTH_PREFIX.length);
  try {
    if (path !== "/sign-out") await countTry(settings.store.pool, "client", clientAddress(request));
    const email = await whosePassword(request, path, auth);
    if (email) await countTry(settings.store.pool, "password", email);
  } catch (error) {
    if (!isAPIError(error)) throw error;
    return Response.json(error.body, { status: error.statusCode, headers: error.headers });
  }
  if (PASSWORD_PATHS.includes(path)) return auth.handler(request);

  const oidc = await readOidc(settings.store.prisma);
  if (oidc && path === "/sso") return startOidc(request, createOidcAuth(settings, oidc), settings);
  if (oidc && path === `/callback/${OIDC_PROVIDER}`) return createOidcAuth(settings, oidc).handler(request);
  throw new TRPCError({ code: "NOT_FOUND", message: "There is no such way to sign in." });
}

/** The address of the person whose password this request tries, if it tries one. */
async function whosePassword(request: Request, path: string, auth: Auth): Promise<string | undefined> {
  if (path === "/change-password") return (await auth.api.getSession({ headers: request.headers }))?.user.email;
  if (path !== "/sign-in/email") return undefined;
  // better-auth would also take a form, which must not be a way round the count.
  const isJson = /^application\/json(; ?charset=[\w-]+)?$/i.test(request.headers.get("content-type") ?? "");
  const { data } = z.object({ email: z.string() }).safeParse(
    await request
      .clone()
      .json()
      .catch(() => null),
  );
  if (!isJson || !data) throw badInput("Send an email and a password, as JSON.");
  return data.email;
}

/** A link, not a call: the state cookie has to be set on the host that the provider returns to. */
async function startOidc({ url, headers }: Request, auth: Auth, { baseUrl }: AuthSettings): Promise<Response> {
  const next = new URL(url).searchParams.get("next") ?? "";
  const body = { provider: OIDC_PROVIDER, callbackURL: `${baseUrl}/${next.replace(/^\//, "")}` };
  const started = await auth.api.signInSocial({ body, headers, asResponse: true });
  if (!started.ok) started.headers.set("location", `${baseUrl}/sign-in?error=provider_unreachable`);
  return new Response(null, { status: 302, headers: started.headers });
}

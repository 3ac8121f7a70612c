import { getTRPCErrorFromUnknown, TRPCError } from "@trpc/server";
import { fetchRequestHandler } from "@trpc/server/adapters/fetch";
import type { OpenAPIObject } from "trpc-to-openapi";
import { type AuthSettings, createAuth } from "../access/auth.ts";
import { role } from "../access/fields.ts";
import { findTokenCaller } from "../access/tokens.ts";
import { findStoreFailure, NOT_SIGNED_IN } from "../errors.ts";
import { metricsResponse } from "../metrics/response.ts";
import { appRouter } from "../root.ts";
import type { Caller, Context } from "../trpc.ts";
import { createCrowdingLimit } from "./crowding.ts";
import { failureResponse, logFailure } from "./failure.ts";
import { healthResponse } from "./health.ts";
import { describeApi } from "./openapi.ts";
import { requireSameOrigin, withLimitedBody } from "./request.ts";
import { createRestHandler, REST_PREFIX } from "./rest.ts";
import { AUTH_PREFIX, handleSignIn } from "./sign-in.ts";

const TRPC_PREFIX = "/api/trpc";
const MAX_BATCH_SIZE = 50;

export interface ApiServer {
  /** Answers /metrics, and everything under /api. */
  handle(request: Request): Promise<Response>;
  /** Finds who is calling, by token or by session cookie. */
  createContext(headers: Headers): Promise<Context>;
  openApi(): OpenAPIObject;
}

export function createApiServer(settings: AuthSettings): ApiServer {
  const { store, baseUrl } = settings;
  const auth = createAuth(settings);
  const handleRest = createRestHandler(appRouter);
  const limitCrowding = createCrowdingLimit();
  let document: OpenAPIObject | undefined;

  function openApi(): OpenAPIObject {
    document ??= describeApi(appRouter, baseUrl);
    return document;
  }

  async function findCaller(headers: Headers): Promise<Caller | null> {
    const token = /^Bearer +(\S+)$/i.exec(headers.get("authorization") ?? "")?.[1];
    if (token) return findTokenCaller(store.pool, token, headers.get("x-cachedeck-via") === "cli" ? "cli" : "rest");
    const session = await auth.api.getSession({ headers });
    return session && { name: session.user.email, via: "web", role: role.parse(Reflect.get(session.user, "role")) };
  }

  async function createContext(headers: Headers): Promise<Context> {
    return { store, baseUrl, actor: await findCaller(headers) };
  }

  async function route(request: Request, pathname: string): Promise<Response> {
    if (pathname === "/api/health") return healthResponse(store);
    requireSameOrigin(request, baseUrl);
    if (pathname.startsWith(`${AUTH_PREFIX}/`))
      return handleSignIn(await withLimitedBody(request, false), auth, settings);

    const ctx = await createContext(request.headers);
    const answer = (): Promise<Response> => routeCall(request, pathname, ctx);
    return ctx.actor ? limitCrowding(ctx.actor.name, answer) : answer();
  }

  async function routeCall(request: Request, pathname: string, ctx: Context): Promise<Response> {
    if (pathname === "/metrics") return metricsResponse(ctx);
    if (pathname.startsWith(`${TRPC_PREFIX}/`)) {
      return fetchRequestHandler({
        endpoint: TRPC_PREFIX,
        req: await withLimitedBody(request, ctx.actor !== null),
        router: appRouter,
        createContext: () => ctx,
        allowMethodOverride: true,
        maxBatchSize: MAX_BATCH_SIZE,
        onError: ({ error, path }) => logFailure(error, path),
      });
    }
    if (!ctx.actor) throw new TRPCError(NOT_SIGNED_IN);
    if (pathname === `${REST_PREFIX}/openapi.json`) return Response.json(openApi());
    return handleRest(await withLimitedBody(request, true), ctx);
  }

  async function handle(request: Request): Promise<Response> {
    const { pathname } = new URL(request.url);
    const routed = await route(request, pathname).catch((cause) => {
      const error = getTRPCErrorFromUnknown(cause);
      logFailure(error, pathname);
      return failureResponse(error);
    });
    const storeFailure = routed.status === 500 && (await findStoreFailure(store));
    const response = storeFailure ? failureResponse(storeFailure) : routed;
    response.headers.append("cache-control", "no-store");
    return response;
  }

  return { handle, createContext, openApi };
}

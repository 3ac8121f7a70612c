import { hasRole, type Role } from "@cachedeck/core/access/role";
import type { Store } from "@cachedeck/db/store";
import { initTRPC, TRPCError } from "@trpc/server";
import type { OpenApiMeta } from "trpc-to-openapi";
import { classifyError, describeFailure, findStoreFailure, NOT_SIGNED_IN } from "./errors.ts";

export interface Caller {
  /** The email address of the person who signed in, or who owns the token. */
  name: string;
  via: "web" | "rest" | "cli";
  role: Role;
  /** When the token in use expires, if it does. */
  expiresAt?: Date;
}

export interface Context {
  store: Store;
  actor: Caller | null;
  /** The address of the console, with no trailing slash, for links. */
  baseUrl: string;
}

export type Meta = OpenApiMeta & { role?: Role };
type OpenApi = NonNullable<Meta["openapi"]>;

/** Gives procedures their place in REST, under one heading of the API reference. */
export function operationsIn(tag: string): (method: OpenApi["method"], path: OpenApi["path"], summary: string) => Meta {
  return (method, path, summary) => ({ openapi: { method, path, summary, tags: [tag] } });
}

const t = initTRPC
  .context<Context>()
  .meta<Meta>()
  .create({
    isDev: false,
    errorFormatter: ({ shape, error }) => ({ ...shape, ...describeFailure(error) }),
    // A stream is authorised only as it opens, so it ends now and then to be checked again.
    sse: {
      maxDurationMs: 60_000,
      ping: { enabled: true, intervalMs: 10_000 },
      client: { reconnectAfterInactivityMs: 30_000 },
    },
  });

export const router = t.router;

const authorised = t.procedure.use(async ({ ctx: { actor, store }, meta, next }) => {
  if (!actor) throw new TRPCError(NOT_SIGNED_IN);
  const needed = meta?.role ?? "admin";
  if (!hasRole(actor.role, needed)) {
    throw new TRPCError({ code: "FORBIDDEN", message: `This needs the ${needed} role. Yours is ${actor.role}.` });
  }
  const result = await next({ ctx: { actor } });
  if (result.ok) return result;
  const error = classifyError(result.error);
  throw (error.code === "INTERNAL_SERVER_ERROR" && (await findStoreFailure(store))) || error;
});

export const viewerProcedure = authorised.meta({ role: "viewer" });
export const operatorProcedure = authorised.meta({ role: "operator" });
export const adminProcedure = authorised.meta({ role: "admin" });

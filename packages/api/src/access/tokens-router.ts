import { hasRole, ROLES } from "@cachedeck/core/access/role";
import { duration } from "@cachedeck/core/time/duration-field";
import type { ApiToken, Prisma } from "@cachedeck/db/generated/client";
import { TRPCError } from "@trpc/server";
import { z } from "zod";
import { change } from "../change.ts";
import { type Caller, operationsIn, router, viewerProcedure } from "../trpc.ts";
import { displayName, iso, role } from "./fields.ts";
import { newSecret } from "./secret.ts";
import { storedToken } from "./tokens.ts";

const MAX_TOKENS_PER_PERSON = 100;

const operation = operationsIn("Team");

const tokenInfo = z.object({
  id: z.int(),
  name: z.string(),
  role,
  owner: z.string(),
  hint: z.string().describe("The token's last characters."),
  expiresAt: z.iso.datetime().nullable(),
  lastUsedAt: z.iso.datetime().nullable().describe("To within 5 minutes."),
});

const newToken = z.object({
  name: displayName,
  role,
  expiresIn: duration.nullable().prefault("90d").describe("A duration, or null for a token that never expires."),
});

function describeToken(token: ApiToken, owner: string): z.infer<typeof tokenInfo> {
  return {
    ...token,
    owner,
    role: role.parse(token.role),
    expiresAt: iso(token.expiresAt),
    lastUsedAt: iso(token.lastUsedAt),
  };
}

/** Admins manage every token. Others manage their own, up to the role that they are acting in. */
function managedBy(actor: Caller): Prisma.ApiTokenWhereInput {
  if (actor.role === "admin") return {};
  return { user: { email: actor.name }, role: { in: ROLES.filter((other) => hasRole(actor.role, other)) } };
}

function refuse(message: string): never {
  throw new TRPCError({ code: "UNPROCESSABLE_CONTENT", message });
}

export const tokensRouter = router({
  list: viewerProcedure
    .meta(operation("GET", "/tokens", "List your API tokens, or everyone's for an admin"))
    .output(z.array(tokenInfo))
    .query(async ({ ctx }) => {
      const tokens = await ctx.store.prisma.apiToken.findMany({
        where: managedBy(ctx.actor),
        include: { user: { select: { email: true } } },
        orderBy: { id: "desc" },
      });
      return tokens.map((token) => describeToken(token, token.user.email));
    }),

  create: viewerProcedure
    .meta(operation("POST", "/tokens", "Create an API token"))
    .input(newToken)
    .output(tokenInfo.extend({ token: z.string().describe("Not shown again.") }))
    .mutation(({ ctx, input: { expiresIn, ...input } }) =>
      change(ctx, null, async (entities) => {
        const { actor } = ctx;
        const expiresAt = expiresIn === null ? null : new Date(Date.now() + expiresIn);
        const owner = { email: actor.name };
        if (expiresIn === 0) refuse("That token would have expired already. Give it a longer life.");
        if (!hasRole(actor.role, input.role)) refuse(`A token cannot have a higher role than yours, ${actor.role}.`);
        if (actor.expiresAt && (expiresAt === null || expiresAt > actor.expiresAt)) {
          refuse(`A token cannot outlive the one that creates it, which expires at ${iso(actor.expiresAt)}.`);
        }
        if ((await entities.apiToken.count({ where: { user: owner } })) >= MAX_TOKENS_PER_PERSON) {
          refuse(`One person may have ${MAX_TOKENS_PER_PERSON} tokens. Revoke one first.`);
        }
        const token = `cdk_${newSecret()}`;
        const row = await entities.apiToken.create({
          data: { ...input, ...storedToken(token), expiresAt, user: { connect: owner } },
        });
        const after = { ...input, expiresAt: iso(expiresAt) };
        const result = { ...describeToken(row, actor.name), token };
        return { kind: "access.token-created", summary: `Created the API token ${row.name}`, after, result };
      }),
    ),

  revoke: viewerProcedure
    .meta(operation("DELETE", "/tokens/{id}", "Revoke an API token"))
    .input(z.object({ id: z.int32() }))
    .output(z.void())
    .mutation(({ ctx, input }) =>
      change(ctx, null, async (entities) => {
        const { name, user } = await entities.apiToken.delete({
          where: { id: input.id, AND: managedBy(ctx.actor) },
          include: { user: true },
        });
        return { kind: "access.token-revoked", summary: `Revoked the API token ${name} of ${user.email}` };
      }),
    ),
});

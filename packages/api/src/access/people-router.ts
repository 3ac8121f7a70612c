import { conflict } from "@cachedeck/core/fleet/problems";
import { recordEvent } from "@cachedeck/db/events";
import type { Entities } from "@cachedeck/db/store";
import { z } from "zod";
import { change } from "../change.ts";
import { adminProcedure, operationsIn, router } from "../trpc.ts";
import { email, iso, role } from "./fields.ts";
import { sendInvitation, sendReset } from "./link-mail.ts";
import { PASSWORD_PROVIDER } from "./people.ts";

const operation = operationsIn("Team");

const person = z.object({
  email: z.string(),
  name: z.string(),
  role,
  methods: z.array(z.enum(["password", "oidc"])),
  signedInAt: z.iso.datetime().nullable().describe("The start of their newest session, while they have one."),
});
const invitation = z.object({ email: z.string(), role, expiresAt: z.iso.datetime() });
const link = z.object({
  url: z.url().describe("Works once, and is not shown again."),
  expiresAt: z.iso.datetime(),
  mailed: z.boolean().describe("Whether it was also queued for mailing, which needs a mail server."),
});

/** Call it before lowering or removing someone. The lock stops two admins from removing each other at once. */
async function requireAnotherAdmin(entities: Entities, address: string): Promise<void> {
  const admins = await entities.$queryRaw<
    { email: string }[]
  >`SELECT email FROM "User" WHERE role = 'admin' ORDER BY id FOR UPDATE`;
  if (admins.length === 1 && admins[0]?.email === address) {
    throw conflict(`${address} is the only admin.`, "Make someone else an admin first.");
  }
}

export const peopleRouter = router({
  list: adminProcedure
    .meta(operation("GET", "/people", "List people and open invitations"))
    .output(z.object({ people: z.array(person), invitations: z.array(invitation) }))
    .query(async ({ ctx: { store } }) => {
      const [users, links] = await Promise.all([
        store.prisma.user.findMany({
          include: {
            accounts: { select: { providerId: true } },
            sessions: { select: { createdAt: true }, orderBy: { createdAt: "desc" }, take: 1 },
          },
          orderBy: { email: "asc" },
        }),
        store.prisma.accessLink.findMany({ where: { kind: "invitation" }, orderBy: { email: "asc" } }),
      ]);
      return {
        people: users.map((user) => ({
          ...user,
          role: role.parse(user.role),
          methods: user.accounts.map(({ providerId }) => (providerId === PASSWORD_PROVIDER ? "password" : "oidc")),
          signedInAt: iso(user.sessions[0]?.createdAt),
        })),
        invitations: links.map((row) => ({
          ...row,
          role: role.parse(row.role),
          expiresAt: row.expiresAt.toISOString(),
        })),
      };
    }),

  invite: adminProcedure
    .meta(operation("POST", "/invitations", "Invite someone"))
    .input(z.object({ email, role }))
    .output(link)
    .mutation(async ({ ctx: { store, actor, baseUrl }, input }) => {
      if (await store.prisma.user.findUnique({ where: { email: input.email } })) {
        throw conflict(`${input.email} has already joined.`, "Change their role, or give them a password reset link.");
      }
      await recordEvent(store.prisma, actor, {
        kind: "access.invited",
        summary: `Invited ${input.email} as ${input.role}`,
      });
      return sendInvitation(store, baseUrl, input, actor.name);
    }),

  withdrawInvitation: adminProcedure
    .meta(operation("DELETE", "/invitations/{email}", "Withdraw an invitation"))
    .input(z.object({ email }))
    .output(z.void())
    .mutation(({ ctx, input }) =>
      change(ctx, null, async (entities) => {
        await entities.accessLink.delete({ where: { kind_email: { kind: "invitation", ...input } } });
        return { kind: "access.uninvited", summary: `Withdrew the invitation of ${input.email}` };
      }),
    ),

  setRole: adminProcedure
    .meta(operation("PUT", "/people/{email}/role", "Change someone's role"))
    .input(z.object({ email, role }))
    .output(z.void())
    .mutation(({ ctx, input }) =>
      ctx.store.prisma.$transaction(async (entities) => {
        if (input.role !== "admin") await requireAnotherAdmin(entities, input.email);
        const before = await entities.user.findUniqueOrThrow({ where: { email: input.email }, select: { role: true } });
        if (before.role === input.role) return;
        const after = { role: input.role };
        await entities.user.update({ where: { email: input.email }, data: after });
        const summary = `Changed the role of ${input.email} to ${input.role}`;
        await recordEvent(entities, ctx.actor, { kind: "access.role-changed", summary, before, after });
      }),
    ),

  resetPassword: adminProcedure
    .meta(operation("POST", "/people/{email}/password-reset", "Make a password reset link"))
    .input(z.object({ email }))
    .output(link)
    .mutation(async ({ ctx: { store, actor, baseUrl }, input }) => {
      const user = await store.prisma.user.findUniqueOrThrow({ where: input });
      await recordEvent(store.prisma, actor, {
        kind: "access.reset-issued",
        summary: `Made a password reset link for ${user.email}`,
      });
      return sendReset(store, baseUrl, user);
    }),

  remove: adminProcedure
    .meta(operation("DELETE", "/people/{email}", "Remove someone, with their sessions and tokens"))
    .input(z.object({ email }))
    .output(z.void())
    .mutation(({ ctx, input }) =>
      change(ctx, null, async (entities) => {
        await requireAnotherAdmin(entities, input.email);
        const before = await entities.user.delete({ where: input, select: { name: true, role: true } });
        await entities.accessLink.deleteMany({ where: input });
        return { kind: "access.removed", summary: `Removed ${input.email}`, before };
      }),
    ),
});

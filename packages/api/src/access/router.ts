import { z } from "zod";
import { operationsIn, router, viewerProcedure } from "../trpc.ts";
import { role } from "./fields.ts";
import { oidcRouter } from "./oidc-router.ts";
import { PASSWORD_PROVIDER } from "./people.ts";
import { peopleRouter } from "./people-router.ts";
import { tokensRouter } from "./tokens-router.ts";

const operation = operationsIn("Team");

export const accessRouter = router({
  me: viewerProcedure
    .meta(operation("GET", "/me", "Say who is calling, and in which role"))
    .output(z.object({ email: z.string(), name: z.string(), role, hasPassword: z.boolean() }))
    .query(async ({ ctx: { store, actor } }) => {
      const { email, name, accounts } = await store.prisma.user.findUniqueOrThrow({
        where: { email: actor.name },
        include: { accounts: { where: { providerId: PASSWORD_PROVIDER }, select: { id: true } } },
      });
      return { email, name, role: actor.role, hasPassword: accounts.length > 0 };
    }),
  people: peopleRouter,
  tokens: tokensRouter,
  oidc: oidcRouter,
});

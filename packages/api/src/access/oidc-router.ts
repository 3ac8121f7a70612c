import { writeSetting } from "@cachedeck/db/settings";
import { z } from "zod";
import { change } from "../change.ts";
import { badInput } from "../errors.ts";
import { adminProcedure, operationsIn, router } from "../trpc.ts";
import { displayName } from "./fields.ts";
import { OIDC_PROVIDER, OIDC_SETTING, oidcSettings, proveIssuer, readOidc } from "./oidc.ts";

const operation = operationsIn("Team");
const path = "/settings/oidc";

const wanted = z.object({
  name: displayName.describe("Shown on the sign-in button."),
  issuer: z
    .string()
    .trim()
    .max(500)
    .regex(
      /^(https:\/\/[^\s@?#]+|http:\/\/(localhost|127\.0\.0\.1)(:\d+)?(\/[^\s?#]*)?)$/,
      "Write an https:// address.",
    ),
  clientId: z.string().trim().min(1, "This is required.").max(500),
  clientSecret: z.string().min(1).max(2000).optional().describe("Leave it out to keep the stored one."),
  domains: z
    .array(z.string().trim().toLowerCase().regex(z.regexes.domain, "Write a domain, such as example.com."))
    .max(50)
    .default([])
    .describe("People with a verified address at one of these join as viewers, uninvited."),
});

export const oidcRouter = router({
  get: adminProcedure
    .meta(operation("GET", path, "Read the single sign-on settings"))
    .output(z.object({ provider: oidcSettings.nullable(), redirectUrl: z.string() }))
    .query(async ({ ctx }) => ({
      provider: await readOidc(ctx.store.prisma),
      redirectUrl: `${ctx.baseUrl}/api/auth/callback/${OIDC_PROVIDER}`,
    })),

  set: adminProcedure
    .meta(operation("PUT", path, "Set up single sign-on with OpenID Connect"))
    .input(wanted)
    .output(z.void())
    .mutation(async ({ ctx, input: { clientSecret, ...after } }) => {
      const { store } = ctx;
      const stored = await readOidc(store.prisma);
      // Neither a secret nor a subject id means anything at another issuer.
      const kept = stored?.issuer === after.issuer ? stored : null;
      const sealedClientSecret = clientSecret ? store.secrets.seal(clientSecret) : kept?.sealedClientSecret;
      if (!sealedClientSecret) throw badInput("A new issuer needs its client secret.");
      await proveIssuer(after.issuer);
      await change(ctx, null, async (entities) => {
        await writeSetting(entities, OIDC_SETTING, { ...after, sealedClientSecret });
        if (!kept) await entities.account.deleteMany({ where: { providerId: OIDC_PROVIDER } });
        const before = stored && oidcSettings.parse(stored);
        return { kind: "access.oidc-set", summary: `Set up single sign-on with ${after.name}`, before, after };
      });
    }),

  remove: adminProcedure
    .meta(operation("DELETE", path, "Turn single sign-on off"))
    .output(z.void())
    .mutation(({ ctx }) =>
      change(ctx, null, async (entities) => {
        const { value } = await entities.setting.delete({ where: { key: OIDC_SETTING } });
        await entities.account.deleteMany({ where: { providerId: OIDC_PROVIDER } });
        return { kind: "access.oidc-removed", summary: "Turned single sign-on off", before: oidcSettings.parse(value) };
      }),
    ),
});

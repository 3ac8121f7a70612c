import type { Entities } from "@cachedeck/db/store";
import { z } from "zod";
import { email, password, role } from "./fields.ts";
import { issueLink } from "./links.ts";
import { createPerson, PASSWORD_PROVIDER, setPassword } from "./people.ts";
import { storedToken } from "./tokens.ts";

const TOKEN_NAME = "CACHEDECK_ADMIN_TOKEN";

const admin = z.object({
  email,
  password: password.optional(),
  token: z
    .string()
    .regex(
      /^[!-~]{16,512}$/,
      "A token needs at least 16 characters, with no spaces. Make one with: openssl rand -hex 24",
    )
    .optional(),
});

/** Makes the unattended admin. A password or role changed in the console stays; a changed token replaces the old one. */
export async function ensureAdmin(entities: Entities, settings: z.input<typeof admin>): Promise<void> {
  const parsed = admin.safeParse(settings);
  if (!parsed.success) {
    const lines = parsed.error.issues.map(
      ({ path, message }) => `CACHEDECK_ADMIN_${path.join().toUpperCase()}: ${message}`,
    );
    throw new Error(lines.join("\n"));
  }
  const { email, password, token } = parsed.data;
  const { id: userId } =
    (await entities.user.findUnique({ where: { email } })) ?? (await createPerson(entities, { email, role: "admin" }));
  if (password && (await entities.account.count({ where: { userId, providerId: PASSWORD_PROVIDER } })) === 0) {
    await setPassword(entities, userId, password);
  }
  if (token) {
    const stored = { ...storedToken(token), userId, name: TOKEN_NAME, role: "admin" };
    await entities.apiToken.deleteMany({ where: { userId, name: TOKEN_NAME, NOT: { hash: stored.hash } } });
    await entities.apiToken.upsert({ where: { hash: stored.hash }, create: stored, update: stored });
  }
}

/** The link that makes the first admin, or `null` once anyone exists. */
export async function createSetupLink(entities: Entities, baseUrl: string): Promise<string | null> {
  if ((await entities.user.count()) > 0) return null;
  return (await issueLink(entities, baseUrl, { kind: "setup", email: "", role: "admin" })).url;
}

/** A link that signs an existing person in, with no password. */
export async function createSignInLink(entities: Entities, baseUrl: string, address: string): Promise<string> {
  const person = await entities.user.findUnique({ where: { email: address.trim().toLowerCase() } });
  if (!person) throw new Error(`Nobody here has the address ${address}.`);
  return (await issueLink(entities, baseUrl, { kind: "sign-in", email: person.email, role: role.parse(person.role) }))
    .url;
}

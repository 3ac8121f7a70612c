import { randomUUID } from "node:crypto";
import type { Role } from "@cachedeck/core/access/role";
import type { User } from "@cachedeck/db/generated/client";
import type { Entities } from "@cachedeck/db/store";
import { hashPassword } from "better-auth/crypto";

/** better-auth's name for signing in with a password. */
export const PASSWORD_PROVIDER = "credential";

export function createPerson(entities: Entities, person: { email: string; role: Role; name?: string }): Promise<User> {
  const name = person.name ?? person.email.replace(/@.*/, "");
  // An admin or the environment vouched for the address, which lets single sign-on find this person by it.
  return entities.user.create({ data: { ...person, id: randomUUID(), name, emailVerified: true } });
}

/** Also signs the person out everywhere. */
export async function setPassword(entities: Entities, userId: string, password: string): Promise<void> {
  const account = { userId, providerId: PASSWORD_PROVIDER };
  const hash = await hashPassword(password);
  await entities.account.deleteMany({ where: account });
  await entities.account.create({ data: { ...account, id: randomUUID(), accountId: userId, password: hash } });
  await entities.session.deleteMany({ where: { userId } });
}

import { recordEvent } from "@cachedeck/db/events";
import type { User } from "@cachedeck/db/generated/client";
import type { Entities } from "@cachedeck/db/store";
import { APIError } from "better-auth/api";
import { z } from "zod";
import { displayName, email, password, role } from "./fields.ts";
import { findLink } from "./links.ts";
import { createPerson, setPassword } from "./people.ts";

export const redemption = z.object({
  secret: z.string(),
  email: z.string().optional(),
  name: z.string().optional(),
  password: z.string().optional(),
});

function check<Value>(schema: z.ZodType<Value>, text = ""): Value {
  const result = schema.safeParse(text);
  if (!result.success) throw new APIError("BAD_REQUEST", { message: result.error.issues[0]?.message });
  return result.data;
}

/** Uses a link up and returns the person whom it signs in. Run it in a transaction, so that bad input keeps the link. */
export async function redeemLink(entities: Entities, input: z.infer<typeof redemption>): Promise<User> {
  const link = await findLink(entities, input.secret);
  // Of two people who race with one link, only one deletes it.
  if (!link || (await entities.accessLink.deleteMany({ where: { hash: link.hash } })).count === 0) {
    throw new APIError("GONE", { message: "This link has been used or has expired." });
  }
  const joins = link.kind === "setup" || link.kind === "invitation";
  const person = joins
    ? await createPerson(entities, {
        email: link.kind === "setup" ? check(email, input.email) : link.email,
        name: check(displayName, input.name),
        role: role.parse(link.role),
      })
    : await entities.user.findUniqueOrThrow({ where: { email: link.email } });
  if (link.kind === "sign-in") return person;

  await setPassword(entities, person.id, check(password, input.password));
  const event = joins
    ? { kind: "access.joined", summary: `Joined as ${person.role}` }
    : { kind: "access.password-reset", summary: "Set a new password with a reset link" };
  await recordEvent(entities, { name: person.email, via: "web" }, event);
  return person;
}

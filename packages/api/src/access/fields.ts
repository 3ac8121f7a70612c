import { PASSWORD_LENGTH } from "@cachedeck/core/access/password";
import { ROLES } from "@cachedeck/core/access/role";
import { z } from "zod";

export const role = z.enum(ROLES);

export const email = z.string().trim().toLowerCase().max(254).check(z.email("That is not an email address."));

export const password = z
  .string()
  .min(PASSWORD_LENGTH.min, `A password needs at least ${PASSWORD_LENGTH.min} characters.`)
  .max(PASSWORD_LENGTH.max, `A password may have at most ${PASSWORD_LENGTH.max} characters.`);

export const displayName = z
  .string()
  .trim()
  .min(1, "Give it a name.")
  .max(100)
  .regex(/^\P{Cc}*$/u, "A name is one line of text.");

export function iso(date: Date | null | undefined): string | null {
  return date?.toISOString() ?? null;
}

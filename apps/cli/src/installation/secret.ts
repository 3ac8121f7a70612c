import { reseal } from "@cachedeck/db/backup/reseal";
import { withClient } from "@cachedeck/db/session";
import type { Installation } from "./open.ts";

/** Says so when the secret does not open what is stored, and is null otherwise. */
export async function findSecretMismatch({ databaseUrl, secret, secretSource }: Installation): Promise<string | null> {
  const { unreadable } = await withClient(databaseUrl, (client) => reseal(client, secret, secret));
  if (unreadable.length === 0) return null;
  return (
    `The secret in ${secretSource} does not open the stored passwords (${unreadable.join(", ")}). ` +
    "Use the secret that they were stored with, or enter them again."
  );
}

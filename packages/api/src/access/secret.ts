import { hash, randomBytes } from "node:crypto";

export function newSecret(): string {
  return randomBytes(24).toString("base64url");
}

/** Secrets are long and random, so a fast hash is enough to keep them out of the store. */
export function hashSecret(secret: string): string {
  return hash("sha256", secret);
}

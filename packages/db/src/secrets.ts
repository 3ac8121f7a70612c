import { createCipheriv, createDecipheriv, hkdfSync, randomBytes } from "node:crypto";
import { ProblemError } from "@cachedeck/core/fleet/node";

const CIPHER = "aes-256-gcm";

/** Encrypts credentials for storage, as `v1.<iv>.<tag>.<ciphertext>`. */
export interface Secrets {
  seal(plain: string): string;
  open(sealed: string): string;
}

export function createSecrets(secret: string): Secrets {
  const key = Buffer.from(hkdfSync("sha256", secret, "", "cachedeck credentials", 32));
  return {
    seal(plain: string): string {
      const iv = randomBytes(12);
      const cipher = createCipheriv(CIPHER, key, iv);
      const body = Buffer.concat([cipher.update(plain, "utf8"), cipher.final()]);
      return ["v1", ...[iv, cipher.getAuthTag(), body].map((part) => part.toString("base64url"))].join(".");
    },
    open(sealed: string): string {
      const [, iv = "", tag = "", body = ""] = sealed.split(".");
      try {
        const decipher = createDecipheriv(CIPHER, key, Buffer.from(iv, "base64url"), { authTagLength: 16 });
        decipher.setAuthTag(Buffer.from(tag, "base64url"));
        return Buffer.concat([decipher.update(body, "base64url"), decipher.final()]).toString("utf8");
      } catch (cause) {
        throw new ProblemError(
          {
            code: "wrong-secret",
            message: "A stored password was encrypted with another secret.",
            fix: "Set CACHEDECK_SECRET to the value it had then, or enter the password again.",
          },
          { cause },
        );
      }
    },
  };
}

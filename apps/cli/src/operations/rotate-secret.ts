import { existsSync, renameSync, writeFileSync } from "node:fs";
import { reseal } from "@cachedeck/db/backup/reseal";
import { requireMigrated } from "@cachedeck/db/migrate";
import { withClient } from "@cachedeck/db/session";
import { generateSecret, readSecretFile, secretPath } from "../installation/data-folder.ts";
import { openInstallation } from "../installation/open.ts";
import { requireStopped } from "../installation/services.ts";
import { say } from "../terminal.ts";

/** Returns how many credentials there are. Running it again after an interruption finishes the job. */
function rotate(databaseUrl: string, from: string, to: string): Promise<number> {
  return withClient(databaseUrl, async (client) => {
    await requireMigrated(client);
    await client.query("BEGIN");
    await reseal(client, from, to);
    const { count, unreadable } = await reseal(client, to, to);
    if (unreadable.length > 0) {
      throw new Error(`The current secret does not open ${unreadable.join(", ")}. Nothing was changed.`);
    }
    await client.query(`DELETE FROM "Session"; COMMIT`);
    return count;
  });
}

export async function rotateSecret({ dataDir }: { dataDir: string }): Promise<void> {
  const given = process.env.CACHEDECK_NEW_SECRET;
  if (process.env.CACHEDECK_SECRET && !given) {
    throw new Error("Set CACHEDECK_NEW_SECRET to the secret that replaces CACHEDECK_SECRET.");
  }
  await using installation = await openInstallation({ dataDir, create: false, share: false });
  const { databaseUrl, secret } = installation;
  await requireStopped(databaseUrl);

  if (process.env.CACHEDECK_SECRET && given) {
    const count = await rotate(databaseUrl, secret, given);
    return say(
      `Encrypted ${count} stored passwords again. Now set CACHEDECK_SECRET to the new secret on every replica.`,
    );
  }
  // The new secret is on disk before anything is encrypted with it, and one left by an interrupted run is used again.
  const draft = `${secretPath(dataDir)}.new`;
  if (!existsSync(draft)) writeFileSync(draft, `${given || generateSecret()}\n`, { mode: 0o600, flush: true });
  const count = await rotate(databaseUrl, secret, readSecretFile(draft));
  renameSync(draft, secretPath(dataDir));
  say(
    `Encrypted ${count} stored passwords again, with a new secret in ${secretPath(dataDir)}. Everyone is signed out.`,
  );
}

import { accessSync, constants, statSync } from "node:fs";
import { dirname } from "node:path";
import { whole } from "@cachedeck/core/words";
import { restoreBackup } from "@cachedeck/db/backup/restore";
import { writeBackup } from "@cachedeck/db/backup/write";
import { readSecretFile } from "../installation/data-folder.ts";
import { openInstallation } from "../installation/open.ts";
import { requireStopped } from "../installation/services.ts";
import { say, warn } from "../terminal.ts";

function datedName(): string {
  return `cachedeck-${new Date().toISOString().replace(/[-:]|\.\d+/g, "")}.backup`;
}

export async function backup(
  file: string | undefined,
  options: { dataDir: string; includeSecret?: true },
): Promise<void> {
  const path = file ?? datedName();
  accessSync(dirname(path), constants.W_OK);
  await using installation = await openInstallation({ dataDir: options.dataDir, create: false, share: true });
  const rowCount = await writeBackup(installation.databaseUrl, path, options.includeSecret && installation.secret);
  say(`Wrote ${whole(rowCount)} rows to ${path} (${(statSync(path).size / 1e6).toFixed(1)} MB).`);
  say(
    options.includeSecret
      ? "It holds the secret, so whoever reads it can read your nodes' passwords."
      : `Its passwords are encrypted. To restore them you also need the secret in ${installation.secretSource}.`,
  );
}

type RestoreOptions = { dataDir: string; secretFile?: string; replace?: true; ignoreSecret?: true };

export async function restore(path: string, { dataDir, secretFile, ...choices }: RestoreOptions): Promise<void> {
  accessSync(path, constants.R_OK);
  const formerSecret = secretFile && readSecretFile(secretFile);
  await using installation = await openInstallation({ dataDir, create: true, share: false });
  const { databaseUrl, secret } = installation;
  await requireStopped(databaseUrl);
  const { rowCount, createdAt, unreadable } = await restoreBackup({
    databaseUrl,
    path,
    secret,
    formerSecret,
    ...choices,
  });
  say(`Restored ${whole(rowCount)} rows, as of ${createdAt}, for use with the secret in ${installation.secretSource}.`);
  if (unreadable.length > 0) warn(`Enter these passwords again in the console: ${unreadable.join(", ")}.`);
}

import { existsSync } from "node:fs";
import { join } from "node:path";
import { likelyCause, runningPostgresUrl, startEmbeddedPostgres } from "@cachedeck/db/embedded/server";
import { withClient } from "@cachedeck/db/session";
import { describeError, warn } from "../terminal.ts";
import { createDataFolder, lockDataFolder, readOrCreateSecret, secretPath } from "./data-folder.ts";

/** A reachable database and the secret that goes with it. Disposing of it stops a PostgreSQL that it started. */
export type Installation = AsyncDisposable & {
  databaseUrl: string;
  secret: string;
  /** Where the secret is kept, for messages. */
  secretSource: string;
};

type Options = {
  dataDir: string;
  /** Whether a missing embedded store is created. */
  create: boolean;
  /** Whether to join an embedded store that a running Cachedeck holds. */
  share: boolean;
};

export async function openInstallation(options: Options): Promise<Installation> {
  await using stack = new AsyncDisposableStack();
  const external = process.env.DATABASE_URL;
  const databaseUrl = external ? await checkExternal(external) : await openEmbedded(options, stack);
  const secret = process.env.CACHEDECK_SECRET || readOrCreateSecret(options.dataDir);
  const secretSource = process.env.CACHEDECK_SECRET ? "CACHEDECK_SECRET" : secretPath(options.dataDir);
  const held = stack.move();
  return { databaseUrl, secret, secretSource, [Symbol.asyncDispose]: () => held.disposeAsync() };
}

async function checkExternal(databaseUrl: string): Promise<string> {
  if (!/^postgres(ql)?:\/\//.test(databaseUrl)) {
    throw new Error("DATABASE_URL must look like postgresql://user:password@host:5432/database.");
  }
  try {
    await withClient(databaseUrl, async () => {});
  } catch (error) {
    throw new Error(`Cannot connect to the PostgreSQL in DATABASE_URL: ${describeError(error)}`);
  }
  return databaseUrl;
}

async function openEmbedded({ dataDir, create, share }: Options, stack: AsyncDisposableStack): Promise<string> {
  const folder = join(dataDir, "postgresql");
  if (!create && !existsSync(folder)) {
    throw new Error(`There is no Cachedeck data in ${dataDir}. Name the folder with --data-dir, or set DATABASE_URL.`);
  }
  createDataFolder(dataDir);
  if (!stack.use(lockDataFolder(dataDir))) {
    const running = share ? runningPostgresUrl(folder) : null;
    if (running) return running;
    if (share) throw new Error(`Cachedeck is running on ${dataDir}, but its PostgreSQL is not. ${likelyCause(folder)}`);
    throw new Error(
      `Cachedeck is already running on the data folder ${dataDir}. Stop it first, or use another --data-dir.`,
    );
  }
  const postgres = await startEmbeddedPostgres({ folder, onTrouble: warn });
  stack.defer(postgres.stop);
  return postgres.url;
}

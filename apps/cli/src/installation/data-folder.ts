import { randomBytes } from "node:crypto";
import { existsSync, linkSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";

const SQLITE_BUSY = 5;

export function createDataFolder(dataDir: string): void {
  try {
    mkdirSync(dataDir, { recursive: true, mode: 0o700 });
  } catch (error) {
    throw new Error(`The data folder cannot be created (${(error as Error).message}). Choose another with --data-dir.`);
  }
}

/**
 * Returns null when another process has the folder. SQLite is used for its file lock alone, which the system
 * releases however this process ends; Node offers no other.
 */
export function lockDataFolder(dataDir: string): Disposable | null {
  let lock: DatabaseSync | undefined;
  try {
    lock = new DatabaseSync(join(dataDir, "lock"));
    lock.exec("PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE");
    return lock;
  } catch (error) {
    lock?.close();
    if ((error as { errcode?: number }).errcode === SQLITE_BUSY) return null;
    throw new Error(
      `The data folder ${dataDir} cannot be written. Check its owner, or choose another with --data-dir.`,
    );
  }
}

export function generateSecret(): string {
  return randomBytes(32).toString("base64url");
}

export function secretPath(dataDir: string): string {
  return join(dataDir, "secret");
}

export function readSecretFile(path: string): string {
  const secret = readFileSync(path, "utf8").trim();
  if (!secret) throw new Error(`The secret file ${path} is empty.`);
  return secret;
}

export function readOrCreateSecret(dataDir: string): string {
  const path = secretPath(dataDir);
  if (!existsSync(path)) {
    createDataFolder(dataDir);
    // Linked into place, so that two processes starting together agree on one complete secret.
    const draft = `${path}.${process.pid}`;
    writeFileSync(draft, `${generateSecret()}\n`, { mode: 0o600, flush: true });
    try {
      linkSync(draft, path);
    } catch (error) {
      if (!existsSync(path)) throw error;
    } finally {
      rmSync(draft);
    }
  }
  return readSecretFile(path);
}

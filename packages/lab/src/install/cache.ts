import { existsSync } from "node:fs";
import { mkdir, rm, writeFile } from "node:fs/promises";
import { homedir } from "node:os";
import { join } from "node:path";
import { lock } from "proper-lockfile";

export type OnProgress = (message: string) => void;

const LOCK_OPTIONS = {
  realpath: false,
  stale: 30_000,
  retries: { retries: 4800, factor: 1, minTimeout: 250 },
};

/**
 * A folder in the user's cache, filled by `build` the first time it is asked for. Other callers, in any process,
 * wait for that one; a build that was cut short starts again from nothing.
 */
export async function cachedFolder(name: string, build: (folder: string) => Promise<void>): Promise<string> {
  const root = join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "cachedeck");
  const folder = join(root, name);
  const marker = `${folder}.complete`;
  const isBuilt = (): boolean => existsSync(marker) && existsSync(folder);
  if (isBuilt()) return folder;

  await mkdir(root, { recursive: true });
  const unlock = await lock(folder, LOCK_OPTIONS);
  try {
    if (!isBuilt()) {
      await rm(marker, { force: true });
      await rm(folder, { recursive: true, force: true });
      await build(folder);
      await writeFile(marker, "");
    }
  } finally {
    await unlock();
  }
  return folder;
}

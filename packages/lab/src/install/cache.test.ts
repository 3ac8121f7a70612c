import { mkdir, readdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { beforeEach, expect, test, vi } from "vitest";
import { createScratch } from "../system/child.ts";
import { cachedFolder } from "./cache.ts";

beforeEach(async () => {
  const scratch = await createScratch("test");
  vi.stubEnv("XDG_CACHE_HOME", scratch.path);
  return () => scratch.remove();
});

async function fill(folder: string, file = "program") {
  await mkdir(folder);
  await writeFile(join(folder, file), "");
}

test("callers at the same time share one build", async () => {
  const build = vi.fn((folder: string) => fill(folder));
  const listings = await Promise.all([1, 2, 3].map(async () => readdir(await cachedFolder("tool", build))));
  expect(listings).toEqual([["program"], ["program"], ["program"]]);
  expect(build).toHaveBeenCalledOnce();
});

test("a build that failed halfway starts again from nothing", async () => {
  const failing = (folder: string) => fill(folder, "half").then(() => Promise.reject(new Error("disk full")));
  await expect(cachedFolder("tool", failing)).rejects.toThrow("disk full");
  expect(await readdir(await cachedFolder("tool", fill))).toEqual(["program"]);
});

import { execFile } from "node:child_process";
import { mkdir, mkdtemp, rm, symlink, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";

const ROOT = join(import.meta.dirname, "..");

// The checker passes silently when it cannot read TypeScript or resolve workspaces, so prove that it can fail.
test("the import check refuses imports that point the wrong way, and only those", async () => {
  const cwd = await mkdtemp(join(tmpdir(), "cachedeck-imports-"));
  onTestFinished(() => rm(cwd, { recursive: true }));
  const files = {
    "packages/db/package.json": JSON.stringify({ name: "@cachedeck/db", exports: { "./*": "./src/*.ts" } }),
    "packages/db/src/store.ts": "export type Store = object;",
    "packages/api/src/right.ts": 'import type { Store } from "@cachedeck/db/store"; export type Mine = Store;',
    "packages/core/src/upward.ts": 'import type { Store } from "@cachedeck/db/store"; export type Mine = Store;',
    "packages/core/src/reads.ts": 'export { readFile } from "node:fs/promises";',
    "node_modules/@cachedeck/.keep": "",
  };
  for (const [path, text] of Object.entries(files)) {
    await mkdir(dirname(join(cwd, path)), { recursive: true });
    await writeFile(join(cwd, path), text);
  }
  await symlink(join(cwd, "packages/db"), join(cwd, "node_modules/@cachedeck/db"));

  const args = [
    join(ROOT, "node_modules/.bin/depcruise"),
    "packages",
    "--config",
    join(ROOT, ".dependency-cruiser.js"),
  ];
  const result = await promisify(execFile)(process.execPath, args, { cwd, env: { NO_COLOR: "1" } }).catch(
    (error) => error,
  );
  expect(result.code).toBe(2);
  expect(result.stdout).toContain("import-direction: packages/core/src/upward.ts");
  expect(result.stdout).toContain("core-does-no-io: packages/core/src/reads.ts");
});

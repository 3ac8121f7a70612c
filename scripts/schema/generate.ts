import { execFileSync } from "node:child_process";
import { join } from "node:path";

// Prisma insists on its native schema engine, which is not in the npm package, although `generate` never runs it.
execFileSync("prisma", ["generate", "--no-hints"], {
  cwd: join(import.meta.dirname, "../.."),
  stdio: "inherit",
  env: { ...process.env, PRISMA_SCHEMA_ENGINE_BINARY: process.execPath, CHECKPOINT_DISABLE: "1" },
});

import { copyFileSync, existsSync, mkdirSync, readdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";

const WEB = join(import.meta.dirname, "../../apps/web");
const TARGET = join(import.meta.dirname, "../../dist/apps/web");
/** Image optimisation is off, and these would tie the package to one platform. */
const NATIVE_PACKAGES = new Set(["sharp", "@img"]);

/** Follows links: Next's standalone output has some, `npm pack` drops them, and `fs.cpSync` keeps nested ones. */
function copy(from: string, to: string): void {
  if (statSync(from).isDirectory()) {
    mkdirSync(to, { recursive: true });
    for (const name of readdirSync(from)) if (!NATIVE_PACKAGES.has(name)) copy(join(from, name), join(to, name));
  } else {
    copyFileSync(from, to);
  }
}

rmSync(TARGET, { recursive: true, force: true });
copy(join(WEB, ".next/standalone"), TARGET);
for (const assets of [".next/static", "public"]) {
  if (existsSync(join(WEB, assets))) copy(join(WEB, assets), join(TARGET, "apps/web", assets));
}

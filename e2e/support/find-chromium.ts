import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { findOnPath } from "@cachedeck/lab/system/search-path";
import { chromium } from "@playwright/test";

/** Chromium without its own interface, which makes a new page several times cheaper. */
const SHELL = "chromium-headless-shell";

function run(program: string, ...args: string[]): string {
  return execFileSync(program, args, { encoding: "utf8", env: { ...process.env, DEBIAN_FRONTEND: "noninteractive" } });
}

/** Debian has the package. Ubuntu does not. */
function installFromApt(): string | undefined {
  if (process.getuid?.() !== 0 || !findOnPath("apt-get")) return undefined;
  run("apt-get", "update", "-qq");
  if (!run("apt-cache", "pkgnames", SHELL)) return undefined;
  console.log(`Installing ${SHELL}`);
  run("apt-get", "install", "-qq", "--no-install-recommends", SHELL, "fonts-dejavu-core");
  return findOnPath(SHELL);
}

function downloadOwn(): string {
  execFileSync("playwright", ["install", "chromium"], { stdio: "inherit" });
  return chromium.executablePath();
}

/** Workers load the config again after this has run, and find the browser in `CHROMIUM_BIN`. */
export default function findChromium(): void {
  process.env.CHROMIUM_BIN ||=
    [findOnPath(SHELL), findOnPath("chromium"), findOnPath("google-chrome"), chromium.executablePath()].find(
      (path) => path && existsSync(path),
    ) ??
    installFromApt() ??
    downloadOwn();
}

import { execFileSync } from "node:child_process";
import { findOnPath } from "@cachedeck/lab/system/search-path";
import { chromium } from "@playwright/test";

/** Chromium without its own interface, which makes a new page several times cheaper. */
const SHELL = "chromium-headless-shell";

function install(): string | null | undefined {
  console.log("Installing Chromium (first run only)");
  if (process.getuid?.() === 0 && findOnPath("apt-get")) {
    const env = { ...process.env, DEBIAN_FRONTEND: "noninteractive" };
    execFileSync("apt-get", ["update", "-qq"], { env });
    execFileSync("apt-get", ["install", "-qq", "--no-install-recommends", SHELL, "fonts-dejavu-core"], { env });
    return findOnPath(SHELL);
  }
  execFileSync("playwright", ["install", "chromium"], { stdio: "inherit" });
  return chromium.executablePath();
}

/** Workers load the config again after this has run, and find the browser in `CHROMIUM_BIN`. */
export default function findChromium(): void {
  process.env.CHROMIUM_BIN ||=
    findOnPath(SHELL) ?? findOnPath("chromium") ?? findOnPath("google-chrome") ?? install() ?? "";
}

import { execFileSync } from "node:child_process";
import { findOnPath } from "@cachedeck/lab/system/search-path";
import { chromium } from "@playwright/test";

function install(): string | null | undefined {
  console.log("Installing Chromium (first run only)");
  if (process.getuid?.() === 0 && findOnPath("apt-get")) {
    const env = { ...process.env, DEBIAN_FRONTEND: "noninteractive" };
    execFileSync("apt-get", ["update", "-qq"], { env });
    execFileSync("apt-get", ["install", "-qq", "--no-install-recommends", "chromium", "fonts-dejavu-core"], { env });
    return findOnPath("chromium");
  }
  execFileSync("playwright", ["install", "chromium"], { stdio: "inherit" });
  return chromium.executablePath();
}

/** Workers load the config again after this has run, and find the browser in `CHROMIUM_BIN`. */
export default function findChromium(): void {
  process.env.CHROMIUM_BIN ||= findOnPath("chromium") ?? findOnPath("google-chrome") ?? install() ?? "";
}

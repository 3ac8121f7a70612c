// Installs and builds what is missing or out of date. It may run before anything is installed, on Node 20.
import { spawnSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const STAMP = "dist/.built";
const SOURCES = ["apps", "packages", "prisma", "scripts", "package-lock.json"];
const NOT_SOURCE = /^(node_modules|generated|next-env\.d\.ts|\..*|.*\.tsbuildinfo|.*\.test\.ts)$/;

function readPackages(lockfile) {
  return existsSync(lockfile) ? JSON.parse(readFileSync(lockfile, "utf8")).packages : {};
}

function isInstalled() {
  const installed = readPackages("node_modules/.package-lock.json");
  return Object.entries(readPackages("package-lock.json")).every(
    ([path, { version, optional }]) =>
      !path.includes("node_modules/") || optional || installed[path]?.version === version,
  );
}

function changedSince(path, timeMs) {
  const stats = statSync(path);
  if (!stats.isDirectory()) return stats.mtimeMs > timeMs;
  return readdirSync(path).some((name) => !NOT_SOURCE.test(name) && changedSince(join(path, name), timeMs));
}

function isBuilt() {
  return existsSync(STAMP) && !SOURCES.some((path) => changedSince(path, statSync(STAMP).mtimeMs));
}

// All output goes to stderr, so that `npm run -s cachedeck -- queries --json` prints JSON alone.
function npm(progress, ...args) {
  console.error(progress);
  const { status } = spawnSync("npm", args, { stdio: ["ignore", 2, 2] });
  if (status !== 0) process.exit(status ?? 1);
}

if (!isInstalled()) {
  const flags = ["--no-save", "--include=dev", "--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error"];
  npm("Installing packages (a minute or two, the first time)", "install", ...flags);
}
if (!process.argv.includes("--install-only") && !isBuilt()) {
  const startedAt = new Date();
  npm("Building Cachedeck (about a minute, the first time)", "run", "--silent", "build");
  writeFileSync(STAMP, "");
  utimesSync(STAMP, startedAt, startedAt);
}

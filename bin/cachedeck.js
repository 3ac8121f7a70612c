#!/usr/bin/env node
// Runs on any Node from 20 up, so it has no dependencies. Below 24 it hands over to the Node that npm installed with us.
import { spawn } from "node:child_process";
import { createRequire } from "node:module";
import { constants } from "node:os";
import { fileURLToPath } from "node:url";

const main = new URL("../dist/apps/cli/main.js", import.meta.url);

function findNode() {
  const platform = `${process.platform}-${process.arch}`;
  const name = platform === "darwin-arm64" ? `node-bin-${platform}` : `node-${platform}`;
  try {
    return createRequire(import.meta.url).resolve(`${name}/bin/node`);
  } catch {
    console.error(`Cachedeck needs Node 24, and its optional package ${name} is not installed. Run it with Node 24.`);
    process.exit(1);
  }
}

if (Number.parseInt(process.versions.node, 10) >= 24) {
  await import(main.href);
} else {
  // The IPC channel closes if this process is killed, which tells the launcher to stop.
  const child = spawn(findNode(), [fileURLToPath(main), ...process.argv.slice(2)], {
    stdio: ["inherit", "inherit", "inherit", "ipc"],
  });
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => child.kill(signal));
  child.on("exit", (code, signal) => process.exit(code ?? 128 + constants.signals[signal]));
}

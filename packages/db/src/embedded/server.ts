import { type ChildProcess, execFile, spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import {
  chownSync,
  closeSync,
  existsSync,
  mkdirSync,
  openSync,
  readFileSync,
  renameSync,
  rmSync,
  statfsSync,
  writeFileSync,
} from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { DISK_FULL } from "@cachedeck/core/disk-full";
import { withClient } from "../session.ts";
import { IS_ROOT, installPrograms } from "./programs.ts";

const NOBODY = 65534;
const POLL_MS = 25;
const RESTART_DELAY_MS = 1000;
/** PostgreSQL stops when it cannot make the next 16 MiB file of its write-ahead log. */
const LEAST_FREE_BYTES = 2 ** 24;

// PostgreSQL refuses to run as root. Through /proc/self/cwd the unprivileged server reaches its own folder
// without needing the right to enter that folder's parents.
const ACCOUNT = IS_ROOT ? { uid: NOBODY, gid: NOBODY } : {};
const DATA_PATH = IS_ROOT && process.platform === "linux" ? "/proc/self/cwd" : ".";
const ENVIRONMENT = { LC_ALL: "C" } as unknown as NodeJS.ProcessEnv;

const SETTINGS = {
  listen_addresses: "127.0.0.1",
  unix_socket_directories: "",
  timezone: "UTC",
  jit: "off",
  log_checkpoints: "off",
  log_min_error_statement: "panic",
  log_error_verbosity: "terse",
};

export type EmbeddedPostgres = { url: string; stop(): Promise<void> };

type Options = {
  /** Holds the data, the password and the log. The caller makes sure that no other process manages it. */
  folder: string;
  settings?: Record<string, string>;
  /** Told when the server ends by itself, and of each new reason why it does not start again. */
  onTrouble?(message: string): void;
};

/** Starts PostgreSQL on a free loopback port, creating the data on first use, and keeps it running until `stop`. */
export async function startEmbeddedPostgres({ folder, settings, onTrouble }: Options): Promise<EmbeddedPostgres> {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const programs = installPrograms(folder);
  if (!existsSync(join(folder, "data"))) await initialise(folder, programs);
  await clearPreviousServer(folder);

  const port = await findFreePort();
  const args = Object.entries({ ...SETTINGS, ...settings, port }).flatMap(([name, value]) => [
    "-c",
    `${name}=${value}`,
  ]);
  let { server, exited } = await launch(folder, programs, args);
  let stopping = false;
  let restarting = Promise.resolve();

  async function restart(): Promise<void> {
    if (!stopping) onTrouble?.(`PostgreSQL stopped unexpectedly and is being restarted. ${likelyCause(folder)}`);
    let told = "";
    while (!stopping) {
      try {
        ({ server, exited } = await launch(folder, programs, args));
        return watch();
      } catch (error) {
        const { message } = error as Error;
        if (message !== told) onTrouble?.(message);
        told = message;
        await sleep(RESTART_DELAY_MS);
      }
    }
  }
  function watch(): void {
    void exited.then(() => {
      restarting = restart();
    });
  }
  watch();

  return {
    url: serverUrl(folder, port),
    async stop(): Promise<void> {
      stopping = true;
      await restarting;
      server.kill("SIGINT");
      await exited;
    },
  };
}

/** The URL of the server that another process runs on this folder, or null. */
export function runningPostgresUrl(folder: string): string | null {
  const status = readStatus(folder);
  return status?.port ? serverUrl(folder, status.port) : null;
}

function serverUrl(folder: string, port: number): string {
  return `postgresql://cachedeck:${readFileSync(join(folder, "password"), "utf8")}@127.0.0.1:${port}/postgres`;
}

async function initialise(folder: string, programs: string): Promise<void> {
  // Built under another name, so that an interrupted first start leaves nothing that looks like data.
  const staging = join(folder, "data.new");
  rmSync(staging, { recursive: true, force: true });
  mkdirSync(staging, { mode: 0o700 });
  if (IS_ROOT) chownSync(staging, NOBODY, NOBODY);
  const password = randomBytes(24).toString("hex");
  writeFileSync(join(folder, "password"), password, { mode: 0o600 });
  const locale = ["--encoding=UTF8", "--locale=C", "--locale-provider=builtin", "--builtin-locale=C.UTF-8"];
  const initdb = [join(programs, "initdb"), "-D", DATA_PATH, "-U", "cachedeck", "-A", "scram-sha-256", ...locale];
  // initdb reads the password only from a file. Node's own pipes are sockets, which /dev/stdin cannot reopen.
  await promisify(execFile)("/bin/sh", ["-c", 'echo "$PASSWORD" | "$@" --pwfile=/dev/stdin', "sh", ...initdb], {
    ...ACCOUNT,
    cwd: staging,
    env: { ...ENVIRONMENT, PASSWORD: password },
  }).catch(({ stderr, message }) => {
    const remedy = "It needs a user that the system knows by name, and free disk space. Or set DATABASE_URL.";
    throw new Error(`The embedded PostgreSQL could not be set up. ${(stderr || message).trim()}\n${remedy}`);
  });
  renameSync(staging, join(folder, "data"));
}

function statusPath(folder: string): string {
  return join(folder, "data", "postmaster.pid");
}

function readStatus(folder: string): { pid: number; port: number; ready: boolean; lines: string[] } | null {
  try {
    const lines = readFileSync(statusPath(folder), "utf8").split("\n");
    return { pid: Number(lines[0]), port: Number(lines[3]), ready: lines[7]?.trim() === "ready", lines };
  } catch {
    return null;
  }
}

/** A server outlives a launcher that was killed, and its process id may since have gone to another program. */
async function clearPreviousServer(folder: string): Promise<void> {
  const status = readStatus(folder);
  if (!status) return;
  if (!status.pid) return rmSync(statusPath(folder));
  const failure = await withClient(serverUrl(folder, status.port), async () => null).catch((error) => error);
  if (failure === null) {
    process.kill(status.pid, "SIGINT");
    while (readStatus(folder)) await sleep(POLL_MS);
  } else if (failure.code === "ECONNREFUSED") {
    // PostgreSQL takes its parent's id as proof of a stale file, and still checks that no backend is left.
    writeFileSync(statusPath(folder), [process.pid, ...status.lines.slice(1)].join("\n"));
  }
}

async function launch(
  folder: string,
  programs: string,
  args: string[],
): Promise<{ server: ChildProcess; exited: Promise<unknown> }> {
  const log = openSync(join(folder, "postgresql.log"), "a", 0o600);
  // Detached, so that Ctrl-C reaches the launcher alone and the server is stopped after its clients.
  const server = spawn(join(programs, "postgres"), ["-D", DATA_PATH, ...args], {
    ...ACCOUNT,
    cwd: join(folder, "data"),
    env: ENVIRONMENT,
    stdio: ["ignore", log, log],
    detached: true,
  });
  closeSync(log);
  await once(server, "spawn");
  const exited = once(server, "exit");
  while (server.exitCode === null && server.signalCode === null) {
    const status = readStatus(folder);
    if (status?.ready && status.pid === server.pid) return { server, exited };
    await sleep(POLL_MS);
  }
  throw new Error(`PostgreSQL did not start. ${likelyCause(folder)}`);
}

/** Why the server on this folder stopped or does not start. */
export function likelyCause(folder: string): string {
  const { bavail, bsize } = statfsSync(folder);
  // The log is on the same disk, so it may not say so.
  if (bavail * bsize < LEAST_FREE_BYTES) return `${DISK_FULL.message} It holds ${folder}. ${DISK_FULL.fix}`;
  const path = join(folder, "postgresql.log");
  return `${path} ends:\n${readFileSync(path, "utf8").trim().split("\n").slice(-3).join("\n")}`;
}

async function findFreePort(): Promise<number> {
  await using probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  return (probe.address() as AddressInfo).port;
}

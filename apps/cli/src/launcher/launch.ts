import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { ensureAdmin } from "@cachedeck/api/access/bootstrap";
import type { Health } from "@cachedeck/api/http/health";
import { migrate } from "@cachedeck/db/migrate";
import { type Installation, openInstallation } from "../installation/open.ts";
import { findSecretMismatch } from "../installation/secret.ts";
import { withStore } from "../installation/store.ts";
import { say, warn } from "../terminal.ts";
import { checkPort, localUrl } from "./address.ts";
import { checkEnvironment } from "./environment.ts";
import type { Lifetime } from "./lifetime.ts";
import { type Program, type Service, type ServiceName, supervise } from "./supervise.ts";

const HEALTH_POLL_MS = 200;
const EXITS_BEFORE_GIVING_UP = 3;

/** With a larger one, the buffers of a few reads of history pile up between its collections and force a full one. */
const SMALL_YOUNG_HEAP = "--max-semi-space-size=16";
/** Left alone, V8 sizes its heap by the machine's memory, and the control service would hold twice what it needs. */
const LEAN_HEAP = [SMALL_YOUNG_HEAP, "--heap-growing-percent=40"];

export type Programs = Record<ServiceName, Program>;

export const BUILT_PROGRAMS: Programs = {
  // Next's own output is a banner with an address; errors go to stderr.
  web: { args: [SMALL_YOUNG_HEAP, join(import.meta.dirname, "../web/apps/web/server.js")], quiet: true },
  control: { args: [...LEAN_HEAP, join(import.meta.dirname, "../control/main.js")] },
};

export type LaunchOptions = { dataDir: string; host: string; port: number; only?: ServiceName };

export type Console = {
  installation: Installation;
  /** The address in links. */
  baseUrl: string;
  localUrl: string;
  /** Starts the services, with `env` on top of this process's, and waits until they answer. */
  serve(programs: Programs, env?: Record<string, string>): Promise<void>;
};

/** Checks the settings and the port, then opens and migrates the store and adds the unattended admin. */
export async function prepareConsole(options: LaunchOptions, { stack, signal }: Lifetime): Promise<Console> {
  const { dataDir, host, only } = options;
  checkEnvironment(process.env);
  say(process.env.DATABASE_URL ? "Connecting to PostgreSQL" : `Starting PostgreSQL in ${dataDir}`);
  const installation = stack.use(await openInstallation({ dataDir, create: true, share: false }));
  const port = only === "control" ? options.port : await checkPort(host, options.port);
  await migrate(installation.databaseUrl);
  const mismatch = await findSecretMismatch(installation);
  if (mismatch) warn(mismatch);
  const {
    CACHEDECK_ADMIN_EMAIL: email,
    CACHEDECK_ADMIN_PASSWORD: password,
    CACHEDECK_ADMIN_TOKEN: token,
  } = process.env;
  if (email) {
    await withStore(installation, ({ prisma }) =>
      ensureAdmin(prisma, { email, password: password || undefined, token: token || undefined }),
    );
  }
  signal.throwIfAborted();

  const local = localUrl(host, port);
  const baseUrl = process.env.CACHEDECK_URL?.replace(/\/+$/, "") || local;
  return {
    installation,
    baseUrl,
    localUrl: local,
    async serve(programs: Programs, extra?: Record<string, string>): Promise<void> {
      const { CACHEDECK_ADMIN_PASSWORD, CACHEDECK_ADMIN_TOKEN, ...inherited } = process.env;
      const env = {
        // glibc otherwise keeps the memory that each of V8's threads has freed.
        MALLOC_ARENA_MAX: "2",
        ...inherited,
        ...extra,
        DATABASE_URL: installation.databaseUrl,
        CACHEDECK_SECRET: installation.secret,
        CACHEDECK_URL: baseUrl,
        HOSTNAME: host,
        PORT: String(port),
        NEXT_TELEMETRY_DISABLED: "1",
      };
      const services: Service[] = [];
      if (only !== "web") {
        say("Starting the control service");
        services.push(stack.use(supervise("control", programs.control, env)));
      }
      if (only !== "control") {
        say("Starting the web app");
        services.push(stack.use(supervise("web", programs.web, env)));
      }
      const isUp = only === "control" ? controlIsUp(installation) : webIsUp(local, only === "web", signal);
      while (!(await isUp())) {
        if (services.some((service) => service.exits() >= EXITS_BEFORE_GIVING_UP)) {
          throw new Error("A service keeps exiting as it starts. Its own message is above.");
        }
        await sleep(HEALTH_POLL_MS, undefined, { signal });
      }
    },
  };
}

function webIsUp(url: string, alone: boolean, signal: AbortSignal): () => Promise<boolean> {
  return () =>
    fetch(`${url}/api/health`, { signal })
      .then(async (response) => alone || ((await response.json()) as Health).control)
      .catch(() => false);
}

function controlIsUp(installation: Installation): () => Promise<boolean> {
  const since = new Date();
  return () =>
    withStore(
      installation,
      async ({ prisma }) => (await prisma.controlReplica.count({ where: { seenAt: { gte: since } } })) > 0,
    );
}

import { randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { startEmbeddedPostgres } from "@cachedeck/db/embedded/server";
import { migrate } from "@cachedeck/db/migrate";
import { openStore, type Store } from "@cachedeck/db/store";
import { type Child, createScratch, startChild } from "../system/child.ts";
import { freePort, LOOPBACK } from "../system/ports.ts";

const ADMIN_EMAIL = "admin@example.com";

/** The built web app on its own embedded PostgreSQL, with the settings that `cachedeck start` gives both. */
export interface Product extends AsyncDisposable {
  url: string;
  store: Store;
  admin: { email: string; password: string };
  /** A REST call with the admin's token. Throws unless it succeeds. */
  call<Output>(method: string, path: string, body?: object): Promise<Output>;
  /** Ends with the product, at the latest. The `pid` is the service's, not its launcher's. */
  startControl(): Promise<Child>;
}

/** `folder` is a built clone or an installed package. */
export async function startProduct(folder: string): Promise<Product> {
  await using stack = new AsyncDisposableStack();
  const scratch = stack.adopt(await createScratch("bench"), (each) => each.remove());
  const postgres = await startEmbeddedPostgres({ folder: join(scratch.path, "postgres") });
  stack.defer(() => postgres.stop());
  await migrate(postgres.url);
  const [secret = "", password = "", token = ""] = Array.from({ length: 3 }, () => randomBytes(24).toString("hex"));
  const store = stack.adopt(await openStore({ databaseUrl: postgres.url, secret }), (each) => each.close());

  const port = await freePort();
  const url = `http://${LOOPBACK}:${port}`;
  const env = {
    NODE_ENV: "production" as const,
    PATH: process.env.PATH,
    DATABASE_URL: postgres.url,
    CACHEDECK_SECRET: secret,
    CACHEDECK_URL: url,
  };

  async function call<Output>(method: string, path: string, body?: object): Promise<Output> {
    const response = await fetch(`${url}/api/v1${path}`, {
      method,
      headers: { authorization: `Bearer ${token}`, ...(body && { "content-type": "application/json" }) },
      body: body && JSON.stringify(body),
    });
    if (!response.ok) throw new Error(`${method} ${path} gave ${response.status}: ${await response.text()}`);
    return (await response.json()) as Output;
  }

  const start = (service: string): string[] => [
    join(folder, "bin/cachedeck.js"),
    ...["start", "--only", service, "--port", String(port), "--data-dir", join(scratch.path, service)],
  ];
  const web = await startChild(process.execPath, start("web"), {
    cwd: scratch.path,
    env: {
      ...env,
      CACHEDECK_ADMIN_EMAIL: ADMIN_EMAIL,
      CACHEDECK_ADMIN_PASSWORD: password,
      CACHEDECK_ADMIN_TOKEN: token,
    },
    probe: () => call("GET", "/clusters"),
  });
  stack.defer(() => web.end("SIGTERM"));

  const running = stack.move();
  return {
    url,
    store,
    admin: { email: ADMIN_EMAIL, password },
    call,
    async startControl(): Promise<Child> {
      const launcher = await startChild(process.execPath, start("control"), {
        cwd: scratch.path,
        env,
        probe: () => store.prisma.controlReplica.findFirstOrThrow(),
      });
      running.defer(() => launcher.end("SIGKILL"));
      return { ...launcher, pid: Number(readFileSync(`/proc/${launcher.pid}/task/${launcher.pid}/children`, "utf8")) };
    },
    [Symbol.asyncDispose]: () => running.disposeAsync(),
  };
}

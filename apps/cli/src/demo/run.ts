import { mkdtempDisposable } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createSignInLink } from "@cachedeck/api/access/bootstrap";
import { startDemoFleet } from "@cachedeck/lab/demo";
import { connectApi } from "../client/api.ts";
import { generateSecret } from "../installation/data-folder.ts";
import { withStore } from "../installation/store.ts";
import { BUILT_PROGRAMS, type LaunchOptions, prepareConsole } from "../launcher/launch.ts";
import { runUntilStopped } from "../launcher/lifetime.ts";
import { say } from "../terminal.ts";
import { registerClusters } from "./register.ts";

export type DemoOptions = Pick<LaunchOptions, "host" | "port"> & { dataDir?: string };

export function runDemo(options: DemoOptions, programs = BUILT_PROGRAMS): Promise<void> {
  return runUntilStopped(async (lifetime) => {
    const { stack, signal } = lifetime;
    if (process.env.DATABASE_URL) say("The demo keeps its sample data out of the database in DATABASE_URL.");
    delete process.env.DATABASE_URL;
    const ownToken = !process.env.CACHEDECK_ADMIN_TOKEN;
    const email = process.env.CACHEDECK_ADMIN_EMAIL || "demo@example.com";
    const token = process.env.CACHEDECK_ADMIN_TOKEN || generateSecret();
    Object.assign(process.env, { CACHEDECK_ADMIN_EMAIL: email, CACHEDECK_ADMIN_TOKEN: token });

    const dataDir = options.dataDir ?? stack.use(await mkdtempDisposable(join(tmpdir(), "cachedeck-demo-"))).path;
    const { installation, baseUrl, localUrl, serve } = await prepareConsole({ ...options, dataDir }, lifetime);

    // Ctrl-C must not wait for a download. The lab ends its servers when this process exits.
    const fleet = await Promise.race([
      startDemoFleet({ onProgress: say }),
      new Promise<never>((_resolve, reject) => signal.addEventListener("abort", reject)),
    ]);
    stack.defer(() => fleet.stop());
    await serve(programs, { SMTP_URL: process.env.SMTP_URL || fleet.smtpUrl });

    say("Connecting the sample fleet");
    await registerClusters(connectApi(localUrl, token), fleet.clusters);
    const link = await withStore(installation, ({ prisma }) => createSignInLink(prisma, baseUrl, email));
    say(`
The demo is running. Ctrl-C stops it${options.dataDir ? "" : " and deletes its data"}.

  Sign in (one-time link)  ${link}
  Mail inbox               ${fleet.inboxUrl}
  Command line             export CACHEDECK_URL=${baseUrl} CACHEDECK_TOKEN=${ownToken ? token : "$CACHEDECK_ADMIN_TOKEN"}
`);
  });
}

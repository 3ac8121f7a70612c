import { mkdtempDisposable } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createSignInLink } from "@cachedeck/api/access/bootstrap";
import { type DemoFleet, startDemoFleet } from "@cachedeck/lab/demo";
import { TRIAL_ACCOUNT } from "@cachedeck/lab/servers/accounts";
import { connectApi } from "../client/api.ts";
import { clusterPath } from "../client/clusters.ts";
import { createDataFolder } from "../installation/data-folder.ts";
import { withStore } from "../installation/store.ts";
import { BUILT_PROGRAMS, type LaunchOptions, prepareConsole } from "../launcher/launch.ts";
import { runUntilStopped } from "../launcher/lifetime.ts";
import { say } from "../terminal.ts";
import { demoAdmin, registerClusters } from "./register.ts";

type DemoOptions = Pick<LaunchOptions, "host" | "port"> & { dataDir?: string };

function createTemporaryFolder(parent = tmpdir()): ReturnType<typeof mkdtempDisposable> {
  createDataFolder(parent);
  return mkdtempDisposable(join(parent, "cachedeck-demo-"));
}

/** A trace id in a comment is the commonest way for a working cache to stop hitting. */
function toggleTracingOnSignal({ shop }: DemoFleet): void {
  let tracing = false;
  process.on("SIGUSR2", () => {
    tracing = !tracing;
    shop.traffic.setUniqueComment(tracing ? "best-sellers" : null);
    say(
      tracing
        ? "The shop now puts a trace id in each call of that query. Watch the inbox. The same command mends it."
        : "The trace ids are gone.",
    );
  });
}

export function runDemo(options: DemoOptions, programs = BUILT_PROGRAMS): Promise<void> {
  return runUntilStopped(async (lifetime) => {
    const { stack, signal } = lifetime;
    if (process.env.DATABASE_URL) say("The demo keeps its sample data out of the database in DATABASE_URL.");
    delete process.env.DATABASE_URL;
    const ownToken = !process.env.CACHEDECK_ADMIN_TOKEN;
    const { email, token } = demoAdmin();
    Object.assign(process.env, { CACHEDECK_ADMIN_EMAIL: email, CACHEDECK_ADMIN_TOKEN: token });

    // The sample servers are new each time, so data kept from an earlier demo would describe a fleet that is gone.
    const { path: dataDir } = stack.use(await createTemporaryFolder(options.dataDir));
    const { installation, baseUrl, localUrl, serve } = await prepareConsole({ ...options, dataDir }, lifetime);

    // Ctrl-C must not wait for a download. The lab ends its servers when this process exits.
    const fleet = await Promise.race([
      startDemoFleet({ onProgress: say }),
      new Promise<never>((_resolve, reject) => signal.addEventListener("abort", reject)),
    ]);
    stack.defer(() => fleet.stop());
    await serve(programs, { SMTP_URL: process.env.SMTP_URL || fleet.smtpUrl });

    say("Connecting the sample fleet");
    const api = connectApi(localUrl, token);
    await registerClusters(api, fleet.clusters);
    for (const { name } of fleet.clusters) await api("PUT", `${clusterPath(name)}/trial-account`, { ...TRIAL_ACCOUNT });
    toggleTracingOnSignal(fleet);
    const link = await withStore(installation, ({ prisma }) => createSignInLink(prisma, baseUrl, email));
    say(`
The demo is running. Ctrl-C stops it and deletes its data.

  Sign in (one-time link)  ${link}
  Mail inbox               ${fleet.inboxUrl}
  Break a cache            cache the costliest query, give it a minute, then: kill -USR2 ${process.pid}
  Command line             export CACHEDECK_URL=${baseUrl} CACHEDECK_TOKEN=${ownToken ? token : "$CACHEDECK_ADMIN_TOKEN"}
`);
  });
}

import { createSetupLink } from "@cachedeck/api/access/bootstrap";
import { withStore } from "../installation/store.ts";
import { say } from "../terminal.ts";
import { BUILT_PROGRAMS, type LaunchOptions, prepareConsole } from "./launch.ts";
import { runUntilStopped } from "./lifetime.ts";

export function runStart(options: LaunchOptions, programs = BUILT_PROGRAMS): Promise<void> {
  return runUntilStopped(async (lifetime) => {
    const { installation, baseUrl, serve } = await prepareConsole(options, lifetime);
    await serve(programs);
    if (options.only === "control") return say("The control service is running. Ctrl-C stops it.");

    const link = await withStore(installation, ({ prisma }) => createSetupLink(prisma, baseUrl));
    say(`\nCachedeck is running at ${baseUrl}. Ctrl-C stops it.`);
    if (link) say(`Create the first admin with this one-time link:\n\n  ${link}\n`);
  });
}

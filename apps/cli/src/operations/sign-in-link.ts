import { createSignInLink } from "@cachedeck/api/access/bootstrap";
import { openInstallation } from "../installation/open.ts";
import { withStore } from "../installation/store.ts";
import { say } from "../terminal.ts";

export async function signInLink(email: string, { dataDir, url }: { dataDir: string; url: string }): Promise<void> {
  await using installation = await openInstallation({ dataDir, create: false, share: true });
  say(await withStore(installation, ({ prisma }) => createSignInLink(prisma, url.replace(/\/+$/, ""), email)));
}

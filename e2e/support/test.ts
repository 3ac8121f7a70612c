import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type Api, connectApi } from "@cachedeck/cli/client/api";
import { registerClusters } from "@cachedeck/cli/demo/register";
import { ADMIN, ADMIN_SETTINGS, startCachedeck } from "@cachedeck/cli/testing/product";
import { startDemoFleet } from "@cachedeck/lab/demo";
import { startMailpit } from "@cachedeck/lab/servers/mailpit";
import { type APIRequestContext, test as base, expect, request } from "@playwright/test";

interface Product {
  url: string;
  /** The REST API as the admin: `api("POST", "/clusters", { name })`. */
  api: Api;
  /** Stops everything and starts it again, on the same data and port. */
  restart(): Promise<void>;
}

/** Each starts when a test first names it, and is shared from then on. */
interface Shared {
  mailpit: Awaited<ReturnType<typeof startMailpit>>;
  product: Product;
  /** The demo's fleet under its traffic, registered with the console. */
  fleet: Awaited<ReturnType<typeof startDemoFleet>>;
  /** Kept, because sign-in is rate-limited. */
  adminLogin: Awaited<ReturnType<APIRequestContext["storageState"]>>;
}

const SHARED = { scope: "worker", timeout: 300_000 } as const;

export const test = base.extend<object, Shared>({
  mailpit: [
    // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's dependencies from this pattern.
    async ({}, use) => {
      const mailpit = await startMailpit();
      await use(mailpit);
      await mailpit.stop();
    },
    SHARED,
  ],

  product: [
    async ({ mailpit }, use) => {
      const dataDir = await mkdtemp(join(tmpdir(), "cachedeck-e2e-"));
      const env = { ...ADMIN_SETTINGS, SMTP_URL: mailpit.smtpUrl };
      let running = await startCachedeck(["--data-dir", dataDir], { env });
      const { url } = running;
      async function restart(): Promise<void> {
        await running.stop();
        running = await startCachedeck(["--data-dir", dataDir, "--port", new URL(url).port], { env });
      }
      await use({ url, api: connectApi(url, ADMIN.token), restart });
      await running.stop();
      await rm(dataDir, { recursive: true });
    },
    SHARED,
  ],

  fleet: [
    async ({ product }, use) => {
      const fleet = await startDemoFleet({ qps: 100 });
      await registerClusters(product.api, fleet.clusters);
      await use(fleet);
      await fleet.stop();
    },
    SHARED,
  ],

  adminLogin: [
    async ({ product }, use) => {
      const context = await request.newContext({ baseURL: product.url, extraHTTPHeaders: { origin: product.url } });
      const { email, password } = ADMIN;
      await expect(await context.post("/api/auth/sign-in/email", { data: { email, password } })).toBeOK();
      await use(await context.storageState());
      await context.dispose();
    },
    SHARED,
  ],

  baseURL: ({ product }, use) => use(product.url),
  storageState: ({ adminLogin }, use) => use(adminLogin),
});

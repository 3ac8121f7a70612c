import { execFile } from "node:child_process";
import { chmod, chown, mkdir, mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { promisify } from "node:util";
import { OBSERVED_STATEMENTS } from "@cachedeck/core/safety/conduct";
import { runSql } from "@cachedeck/lab/servers/client";
import { startMysql } from "@cachedeck/lab/servers/mysql";
import { startProxysql } from "@cachedeck/lab/servers/proxysql";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { connectApi } from "./client/api.ts";
import { ADMIN, ADMIN_SETTINGS, runCachedeck, spawnCachedeck, startCachedeck } from "./testing/product.ts";

const ROOT = join(import.meta.dirname, "../../..");
const ORDINARY_USER = 65_534;
/** `npm run test:install` sets this. The other cases build again, or download the demo's servers again. */
const EVERY_CASE = process.env.TEST_EVERY_INSTALL === "1";

/** Without this clone's Node 24 and packages, as on a user's machine. */
const PATH = (process.env.PATH ?? "")
  .split(delimiter)
  .filter((folder) => !folder.includes("node_modules"))
  .join(delimiter);

let scratch: string;
beforeAll(async () => {
  scratch = await mkdtemp(join(tmpdir(), "cachedeck-install-"));
  await chmod(scratch, 0o755);
});
afterAll(() => rm(scratch, { recursive: true }), 120_000);

async function npm(cwd: string, ...args: string[]) {
  const env = Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^npm_(package|lifecycle|config_local)/.test(name)),
  );
  return (await promisify(execFile)("npm", args, { cwd, env: { ...env, PATH, NODE_ENV: undefined } })).stdout.trim();
}

const SOURCES = {
  tarball: async () =>
    join(scratch, await npm(ROOT, "pack", "--silent", "--ignore-scripts", "--pack-destination", scratch)),
  "git URL": async () => `git+file://${ROOT}`,
};
const USERS = {
  "this user": undefined,
  ...(EVERY_CASE && process.getuid?.() === 0 && { "an ordinary user": ORDINARY_USER }),
};

test.each(EVERY_CASE ? (["tarball", "git URL"] as const) : (["tarball"] as const))(
  "installed from a %s, start and the demo each cache a query",
  { timeout: 1_200_000 },
  async (source) => {
    const prefix = join(scratch, source);
    await mkdir(prefix);
    const mysql = await startMysql();
    onTestFinished(mysql.stop);
    await npm(prefix, "install", "--prefix", prefix, "--prefer-offline", "--no-audit", await SOURCES[source]());

    for (const [user, uid] of Object.entries(USERS)) {
      const home = join(scratch, user);
      await mkdir(home, { recursive: true });
      if (uid) await chown(home, uid, uid);
      const env = { PATH, ...(uid && { HOME: home, XDG_CACHE_HOME: undefined }) };
      const options = { command: [join(prefix, "node_modules/.bin/cachedeck")], cwd: home, uid, env };

      async function expectToCache(
        CACHEDECK_URL: string,
        CACHEDECK_TOKEN: string,
        search: string,
        traffic = async () => {},
      ) {
        const settings = { ...options, env: { ...env, CACHEDECK_URL, CACHEDECK_TOKEN } };
        const json = async (...args: string[]) =>
          JSON.parse((await runCachedeck([...args, "--json"], settings)).stdout);
        async function query() {
          await traffic();
          return (await json("queries", "--cluster", "shop", "--search", search)).items[0];
        }
        const patiently = { timeout: 90_000, interval: 1000 };
        await expect.poll(query, patiently).toMatchObject({ verdict: "safe" });
        await json("cache", "create", String((await query()).id), "--ttl", "30s");
        await expect.poll(query, patiently).toMatchObject({ cache: { state: "serving" } });
      }

      const proxy = await startProxysql({ backends: [mysql] });
      onTestFinished(proxy.stop);
      await using started = await startCachedeck(["--data-dir", `data from a ${source}`], {
        ...options,
        env: { ...env, ...ADMIN_SETTINGS, CACHEDECK_POLL_INTERVAL: "1s" },
      });
      expect((await fetch(started.url)).status, user).toBe(200);
      const api = connectApi(started.url, ADMIN.token);
      await api("POST", "/clusters", { name: "shop" });
      await api("POST", "/clusters/shop/nodes", { name: "proxy", engine: "proxysql", url: proxy.adminUrl });
      await expectToCache(started.url, ADMIN.token, "AS answer", async () => {
        await runSql(proxy.clientUrl, ...Array(OBSERVED_STATEMENTS).fill("SELECT 42 AS answer"));
      });
      expect(await started.stop(), user).toBe(0);

      await using demo = spawnCachedeck(["demo", "--port", "0"], options);
      const token = await demo.waitFor(/CACHEDECK_TOKEN=(\S+)\n/);
      await expectToCache(await demo.waitFor(/CACHEDECK_URL=(\S+)/), token, "AS sold");
      expect(await demo.stop(), user).toBe(0);
    }
  },
);

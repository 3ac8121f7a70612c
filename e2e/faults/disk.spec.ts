import { link, mkdtemp, rm, statfs, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { connectApi } from "@cachedeck/cli/client/api";
import { ADMIN, ADMIN_SETTINGS, runCachedeck, startCachedeck } from "@cachedeck/cli/testing/product";
import { startMysql } from "@cachedeck/lab/servers/mysql";
import { startProxysql } from "@cachedeck/lab/servers/proxysql";
import { keepIn } from "@cachedeck/lab/system/keep";
import { waitFor } from "@cachedeck/lab/system/wait";
import { expect, test } from "@playwright/test";
import { startApplication } from "./application.ts";
import { killPostgres } from "./rig.ts";

const DISK = process.env.SMALL_DISK ?? "";
const LARGEST_DISK_BYTES = 1e9;
const FULL = /The disk of Cachedeck's store is full/;

test("a full disk is named everywhere, loses nothing stored, and is over when space returns", async ({ page }) => {
  test.skip(DISK === "", "Set SMALL_DISK to a file system of about 200 MB that may be filled.");
  test.setTimeout(600_000);
  const { blocks, bsize } = await statfs(DISK);
  expect(blocks * bsize, "the size of SMALL_DISK").toBeLessThan(LARGEST_DISK_BYTES);

  await using stack = new AsyncDisposableStack();
  const kept = keepIn(stack);
  const folder = stack.adopt(await mkdtemp(join(DISK, "cachedeck-")), (path) => rm(path, { recursive: true }));
  const [dataDir, filler] = [join(folder, "data"), join(folder, "filler")];
  const fill = () => expect(writeFile(filler, Buffer.alloc(blocks * bsize), { flag: "a" })).rejects.toThrow("ENOSPC");

  const mysql = await kept(startMysql());
  await mysql.query("CREATE TABLE steady (id INT PRIMARY KEY, v INT) SELECT 1 id, 42 v");
  const proxy = await kept(startProxysql({ backends: [mysql] }));
  const env = { ...ADMIN_SETTINGS, CACHEDECK_POLL_INTERVAL: "1s" };
  const running = await kept(startCachedeck(["--data-dir", dataDir], { env }));
  stack.defer(() => writeFile(test.info().outputPath("services.log"), running.output()));
  const { url } = running;
  const api = connectApi(url, ADMIN.token);
  const cli = (...args: string[]) => runCachedeck(args, { env: { CACHEDECK_URL: url, CACHEDECK_TOKEN: ADMIN.token } });
  const health = async () => (await (await fetch(`${url}/api/health`)).json()).problem?.code ?? "ok";
  const row = async () =>
    (await api("GET", "/clusters/main/queries", { search: "FROM steady", from: "now-1h" })).items[0];

  await api("POST", "/clusters", { name: "main" });
  await api("POST", "/clusters/main/nodes", { name: "proxy", engine: "proxysql", url: proxy.adminUrl });
  await waitFor("a poll", async () => (await api("GET", "/clusters/main/node-totals", { from: "now-1m" })).nodes[0]);
  const application = await kept(startApplication(proxy.clientUrl, "steady", false));
  const { id } = await waitFor("the query", () => row().then((found) => found.verdict === "safe" && found));
  await api("PUT", `/queries/${id}/cache`, { ttl: "100ms" });
  await page.request.post(`${url}/api/auth/sign-in/email`, { data: { email: ADMIN.email, password: ADMIN.password } });

  const accepted: string[] = [];
  async function expectRecovery() {
    await rm(filler);
    await expect.poll(health, { timeout: 60_000 }).toBe("ok");
    using _pause = await application.pause();
    await expect.poll(row).toMatchObject({ calls: application.tally.sent, cache: { ttlMs: 100 } });
    const { items } = await api("GET", "/activity", { search: "Note ", limit: 200 });
    expect(items.map(({ summary }) => summary).sort()).toEqual(accepted.toSorted());
  }
  async function addNote() {
    const text = `Note ${accepted.length} ${"x".repeat(450)}`;
    await api("POST", "/clusters/main/notes", { text });
    accepted.push(text);
  }

  await test.step("while PostgreSQL keeps running", async () => {
    await fill();
    await expect.poll(health).toBe("disk-full");
    const refusal = await waitFor("a change to be refused", () => addNote().catch((error) => error));
    expect([refusal.status, refusal.message]).toEqual([503, expect.stringMatching(FULL)]);
    expect((await row()).calls).toBeGreaterThan(0);
    await page.goto(`${url}/queries`);
    await expect(page.getByRole("status").filter({ hasText: FULL })).toBeVisible();
    await expect.poll(running.output, { timeout: 120_000 }).toMatch(/"name":"control".*store is full/);
    expect(await cli("doctor", "--data-dir", dataDir, "--port", "0")).toMatchObject({
      status: 1,
      stdout: expect.stringMatching(FULL),
    });
    expect((await cli("backup", join(folder, "backup"), "--data-dir", dataDir)).stderr).toMatch(/disk.* is full/);
    await expectRecovery();
  });

  await test.step("when PostgreSQL stops, and has no room to start", async () => {
    await addNote();
    const printed = running.output().length;
    // Or the next server would start in the space that this file gives back.
    await link(join(dataDir, "postgresql/data/postmaster.pid"), join(folder, "held"));
    await fill();
    await killPostgres(join(dataDir, "postgresql"));
    await waitFor("PostgreSQL to stay down", async () => {
      await fill();
      return /PostgreSQL did not start. The disk of Cachedeck's store is full/.test(running.output().slice(printed));
    });
    await expect.poll(health).toBe("store-down");
    expect((await cli("queries")).stderr).toMatch(/cannot reach its store.*disk is not full/);
    expect((await cli("doctor", "--data-dir", dataDir, "--port", "0")).stdout).toMatch(FULL);
    await page.reload();
    await expect(page.getByText(/cannot reach its store.*disk is not full/)).toBeVisible();
    await expectRecovery();
  });

  await test.step("at a start", async () => {
    await running.stop();
    await fill();
    expect(await cli("start", "--data-dir", dataDir, "--port", "0")).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/disk.* is full/),
    });
  });
  expect(application.tally.errors).toEqual([]);
});

import { mkdtemp, readFile, rm, stat } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { runningPostgresUrl } from "@cachedeck/db/embedded/server";
import { createEmptyTestDatabase } from "@cachedeck/db/testing";
import { runProgram } from "@cachedeck/lab/system/child";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { connectApi } from "../client/api.ts";
import { ADMIN, ADMIN_SETTINGS, runCachedeck, spawnCachedeck, startCachedeck } from "../testing/product.ts";

let scratch: string;
beforeAll(async () => {
  scratch = await mkdtemp(join(tmpdir(), "cachedeck-start-"));
});
afterAll(() => rm(scratch, { recursive: true }));

const health = (url: string) =>
  fetch(`${url}/api/health`).then(
    ({ status }) => status,
    () => "unreachable",
  );

async function liveProcesses() {
  const rows = (await runProgram("ps", ["-A", "-ww", "-o", "pid=,ppid=,stat=,args="])).trim().split("\n");
  return rows
    .map((row) => row.trim().split(/\s+/))
    .filter(([, , state]) => !state?.startsWith("Z"))
    .map(([pid, parent, , ...args]) => ({ pid: Number(pid), parent: Number(parent), args: args.join(" ") }));
}
const childrenOf = async (pid: number) => (await liveProcesses()).filter(({ parent }) => parent === pid);

describe("on the embedded store", () => {
  let dataDir: string;
  let running: Awaited<ReturnType<typeof startCachedeck>>;

  beforeAll(async () => {
    dataDir = join(scratch, "data");
    running = await startCachedeck(["--data-dir", dataDir]);
  });
  afterAll(() => running.stop());

  test("a first start is healthy, prints a set-up link and keeps its secret private", async () => {
    expect(await health(running.url)).toBe(200);
    expect(await running.waitFor(/one-time link:\s+(\S+)/)).toContain(running.url);
    expect((await stat(join(dataDir, "secret"))).mode & 0o777).toBe(0o600);
    expect(running.output()).not.toContain((await readFile(join(dataDir, "secret"), "utf8")).trim());
  });

  test("a second start on the folder is refused, and the first carries on", async () => {
    const second = await runCachedeck(["start", "--data-dir", dataDir, "--port", "0"]);
    expect(second).toMatchObject({ status: 1, stderr: expect.stringMatching(/^Cachedeck is already running.*\n$/) });
    expect(await health(running.url)).toBe(200);
  });

  test("a port in use gets a plain message, and leaves nothing running", async () => {
    const other = join(scratch, "other");
    const second = await runCachedeck(["start", "--data-dir", other, "--port", new URL(running.url).port]);
    expect(second).toMatchObject({ status: 1, stderr: expect.stringMatching(/^Port \d+ on 127.0.0.1 is in use.*\n$/) });
    expect(runningPostgresUrl(join(other, "postgresql"))).toBeNull();
  });

  test("a service that is killed comes back", async () => {
    const control = async () =>
      (await childrenOf(running.pid)).find(({ args }) => args.includes("control/main.js"))?.pid;
    const killed = (await control()) as number;
    process.kill(killed, "SIGKILL");
    await running.waitFor(/The control service exited \((SIGKILL)\)/);
    await expect.poll(async () => [undefined, killed].includes(await control())).toBe(false);
  });

  test("a killed launcher takes its services with it, and the next start recovers", async () => {
    await running.stop("SIGKILL");
    await expect.poll(() => health(running.url)).toBe("unreachable");
    running = await startCachedeck(["--data-dir", dataDir], { env: ADMIN_SETTINGS });
    await connectApi(running.url, ADMIN.token)("POST", "/clusters", { name: "kept" });
    expect(running.output()).not.toContain("one-time link");
  });

  test("a live backup restores into an external PostgreSQL, which web and control then share", async () => {
    const database = await createEmptyTestDatabase();
    onTestFinished(database.drop);
    const file = join(scratch, "live.backup");
    const env = { DATABASE_URL: database.url, CACHEDECK_SECRET: "the external installation's secret" };
    expect(await runCachedeck(["backup", file, "--data-dir", dataDir])).toMatchObject({ status: 0 });
    expect(await runCachedeck(["restore", file], { env })).toMatchObject({ status: 0 });

    await using web = await startCachedeck(["--only", "web"], { env });
    expect(await health(web.url)).toBe(503);
    await using control = spawnCachedeck(["start", "--only", "control"], { env });
    await control.waitFor(/control service is (running)/);
    expect(await health(web.url)).toBe(200);
    expect(await connectApi(web.url, ADMIN.token)("GET", "/clusters")).toMatchObject([{ name: "kept" }]);
    expect((await runCachedeck(["restore", file, "--replace"], { env })).stderr).toMatch(/^Stop Cachedeck first/);
  });

  test("Ctrl-C stops every process", async () => {
    const children = (await childrenOf(running.pid)).map(({ pid }) => pid);
    expect(children).toHaveLength(3);
    expect(await running.stop("SIGINT")).toBe(0);
    expect((await liveProcesses()).filter(({ pid }) => children.includes(pid))).toEqual([]);
  });
});

test.each([
  [["--port", "http"], {}, /whole number from 0 to 65535/],
  [[], { CACHEDECK_POLL_INTERVAL: "5" }, /^CACHEDECK_POLL_INTERVAL: "5" needs a unit/],
  [[], { CACHEDECK_URL: "localhost:3000" }, /^CACHEDECK_URL must look like/],
  [[], { DATABASE_URL: "mysql://user:hunter2@127.0.0.1/x" }, /^DATABASE_URL must look like/],
])("start %j with %j is refused before anything is created", async (args, env, message) => {
  const dataDir = join(scratch, "refused");
  const { status, stderr } = await runCachedeck(["start", "--data-dir", dataDir, ...args], { env });
  expect({ status, stderr }).toEqual({ status: 1, stderr: expect.stringMatching(message) });
  await expect(stat(dataDir)).rejects.toThrow("ENOENT");
});

import { execFile } from "node:child_process";
import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { withClient } from "../session.ts";
import { runningPostgresUrl, startEmbeddedPostgres } from "./server.ts";

let parent: string;
let folder: string;

const query = (url: string, sql: string) => withClient(url, async (client) => (await client.query(sql)).rows);
const kept = (url: string) => query(url, "SELECT value FROM kept");
const statusFile = () => join(folder, "data/postmaster.pid");

async function start(onTrouble?: (message: string) => void) {
  const server = await startEmbeddedPostgres({ folder, onTrouble });
  onTestFinished(server.stop);
  return server;
}

beforeAll(async () => {
  // mkdtemp's folder is closed to other users, as root's home is to the account that root's server runs as.
  parent = await mkdtemp(join(tmpdir(), "cachedeck-embedded-"));
  folder = join(parent, "with space é");
  const server = await startEmbeddedPostgres({ folder });
  await query(server.url, "CREATE TABLE kept AS SELECT 'é' AS value");
  await server.stop();
});
afterAll(() => rm(parent, { recursive: true }));

test("keeps its data, listens on loopback alone and wants its password", async () => {
  const { url } = await start();
  expect(await kept(url)).toEqual([{ value: "é" }]);
  expect(runningPostgresUrl(folder)).toBe(url);
  expect(await query(url, "SHOW listen_addresses")).toEqual([{ listen_addresses: "127.0.0.1" }]);
  await expect(kept(url.replace(/:\w+@/, ":wrong@"))).rejects.toThrow(/password authentication failed/);
});

test("comes back at the same address after it is killed", async () => {
  const messages: string[] = [];
  const { url } = await start((message) => messages.push(message));
  process.kill(Number.parseInt(await readFile(statusFile(), "utf8"), 10), "SIGKILL");
  await expect.poll(() => messages[0]).toMatch(/stopped unexpectedly/);
  await expect.poll(() => kept(url)).toEqual([{ value: "é" }]);
});

test("replaces a server whose launcher died", async () => {
  const module = JSON.stringify(new URL("./server.ts", import.meta.url));
  const script = `await (await import(${module})).startEmbeddedPostgres({ folder: process.argv[1] }); process.exit()`;
  await promisify(execFile)(process.execPath, ["--input-type=module", "--eval", script, folder]);
  expect(await kept((await start()).url)).toEqual([{ value: "é" }]);
});

test("starts although a stale status file names a live process", async () => {
  const first = await start();
  const [, ...rest] = (await readFile(statusFile(), "utf8")).split("\n");
  await first.stop();
  const other = await startEmbeddedPostgres({ folder: join(parent, "other") });
  onTestFinished(other.stop);
  const [otherPid] = (await readFile(join(parent, "other/data/postmaster.pid"), "utf8")).split("\n");
  await writeFile(statusFile(), [otherPid, ...rest].join("\n"));
  expect(await kept((await start()).url)).toEqual([{ value: "é" }]);
  expect(await query(other.url, "SELECT 1 AS alive")).toEqual([{ alive: 1 }]);
});

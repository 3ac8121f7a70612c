import { X509Certificate } from "node:crypto";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { type AddressInfo, createServer, type Socket } from "node:net";
import { join } from "node:path";
import type { NodeTarget } from "@cachedeck/core/fleet/node";
import { type MysqlServer, startMysql } from "@cachedeck/lab/servers/mysql";
import { freePort } from "@cachedeck/lab/system/ports";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { FLAVOUR, targetOf } from "../mysql/testing.ts";
import { dialFailure, loginFailure } from "./failures.ts";
import { openSession, type SessionOptions } from "./session.ts";

let server: MysqlServer;

beforeAll(async () => {
  server = await startMysql({ flavour: FLAVOUR, args: ["--local-infile=ON"] });
});
afterAll(() => server?.stop());

async function open(overrides: Partial<NodeTarget> = {}, options: Partial<SessionOptions> = {}) {
  const session = await openSession(targetOf(server.rootUrl, overrides), { timeoutMs: 30_000, ...options });
  onTestFinished(() => session.close());
  return session;
}

const problem = (code: string) => ({ problem: { code } });
const pem = (name: string) => readFile(join(server.dataDir, name), "utf8");

async function listen(onConnection: (socket: Socket) => void) {
  const listener = createServer((socket) => onConnection(socket.on("error", () => {}))).listen(0, server.host);
  await once(listener, "listening");
  onTestFinished(() => void listener.close());
  return { port: (listener.address() as AddressInfo).port };
}

function packet(...parts: (string | number[])[]) {
  const body = Buffer.concat(parts.map((part) => Buffer.from(part as string)));
  return Buffer.concat([Buffer.from([body.length, 0, 0, 0]), body]);
}
const GREETING_WITHOUT_TLS = packet(
  [10],
  "8.4.0\0",
  [1, 0, 0, 0],
  "saltsalt\0",
  [0, 2, 33, 2, 0, 0, 0, 0],
  "\0".repeat(10),
);

describe("statements", () => {
  test("values arrive exactly, by name or by position", async () => {
    const session = await open();
    const sql = "SELECT 18446744073709551615 AS big, '🥪?' AS text, NULL AS nothing";
    expect(await session.query(sql)).toEqual([{ big: "18446744073709551615", text: "🥪?", nothing: null }]);
    expect(await session.queryArrays(sql)).toEqual([["18446744073709551615", "🥪?", null]]);
  });

  test("a refused statement leaves the session usable", async () => {
    const session = await open({ schema: "shop" });
    await session.execute("CREATE TABLE note (body TEXT)");
    await expect(session.query("SELECT 1; SELECT 2")).rejects.toMatchObject({ errno: 1064 });
    await expect(session.query("LOAD DATA LOCAL INFILE 'package.json' INTO TABLE note")).rejects.toMatchObject({
      errno: 3948,
    });
    expect(await session.execute("INSERT INTO note VALUES ('a'), ('b')")).toBe(2);
  });

  test("a missed deadline ends the session", async () => {
    const session = await open({}, { timeoutMs: 1500 });
    await expect(session.query("SELECT SLEEP(20)")).rejects.toMatchObject(problem("timeout"));
    await expect(session.query("SELECT 1")).rejects.toMatchObject(problem("timeout"));
  });

  test.for(["preferred", "off"] as const)("each answer is capped, with TLS %s", async (mode) => {
    const session = await open({ tls: { mode } }, { maxAnswerBytes: 100_000 });
    expect(session.encrypted).toBe(mode === "preferred");
    for (const _ of [1, 2, 3]) await session.query("SELECT REPEAT('x', 60000)");
    await expect(session.query("SELECT REPEAT('x', 5000000)")).rejects.toMatchObject(problem("answer-too-large"));
  });
});

describe("logging in", () => {
  test("a wrong password is named and not repeated", async () => {
    const error = await open({ password: "hunter2" }).catch((failure) => failure);
    expect(error).toMatchObject(problem("access-denied"));
    expect(error.stack).not.toContain("hunter2");
  });

  test("an unknown schema is named", () =>
    expect(open({ schema: "nope" })).rejects.toMatchObject(problem("unknown-schema")));

  test("a cold password cache is named without TLS, and no obstacle with it", async () => {
    await server.query("CREATE USER cold IDENTIFIED BY 'pw'");
    const login = { user: "cold", password: "pw" };
    await expect(open({ ...login, tls: { mode: "off" } })).rejects.toMatchObject(problem("cold-password-cache"));
    expect((await open(login)).encrypted).toBe(true);
  });

  test("an unknown host and ProxySQL's local-only account are named", () => {
    const target = targetOf(server.rootUrl);
    const notFound = Object.assign(new Error(), { syscall: "getaddrinfo", code: "ENOTFOUND" });
    const local = Object.assign(new Error("User 'admin' can only connect locally"), {
      code: "",
      errno: 1040,
      fatal: true,
    });
    expect([dialFailure(target, notFound), loginFailure(target, local)]).toMatchObject([
      problem("unknown-host"),
      problem("local-only"),
    ]);
  });
});

describe("TLS", () => {
  test("verify needs both the right authority and the right name", async () => {
    const tls = { mode: "verify", ca: await pem("ca.pem") } as const;
    const serverName = new X509Certificate(await pem("server-cert.pem")).subject.replace("CN=", "");
    await expect(open({ tls: { mode: "verify" }, serverName })).rejects.toMatchObject(problem("tls-untrusted"));
    await expect(open({ tls })).rejects.toMatchObject(problem("tls-wrong-name"));
    expect((await open({ tls, serverName })).encrypted).toBe(true);
  });

  test("a pin is checked before the server learns who is logging in", async () => {
    await server.query("CREATE USER pinned IDENTIFIED BY 'pw'");
    const login = { user: "pinned", password: "pw" };
    const logins = () => server.query("SELECT USER FROM performance_schema.users WHERE USER = 'pinned'");
    const { fingerprint256 } = new X509Certificate(await pem("server-cert.pem"));

    const refused = open({ ...login, tls: { mode: "pinned", fingerprint: "00".repeat(32) } });
    await expect(refused).rejects.toThrow(fingerprint256);
    expect(await logins()).toEqual([]);
    await open({ ...login, tls: { mode: "pinned", fingerprint: fingerprint256.replaceAll(":", "").toLowerCase() } });
    expect(await logins()).toHaveLength(1);
  });

  test("a pin never falls back to plain text", async () => {
    const received: Buffer[] = [];
    const address = await listen((socket) =>
      socket.on("data", (chunk: Buffer) => received.push(chunk)).write(GREETING_WITHOUT_TLS),
    );
    await expect(open({ ...address, tls: { mode: "pinned", fingerprint: "00" } })).rejects.toMatchObject(
      problem("tls-not-offered"),
    );
    expect(received).toEqual([]);
  });
});

describe("a port that is not a working MySQL server", () => {
  test("nothing listening", async () => {
    await expect(open({ port: await freePort(server.host) })).rejects.toMatchObject(problem("refused"));
  });

  test.for<[string, (socket: Socket) => void]>([
    ["not-mysql", (socket) => socket.write("SSH-2.0-OpenSSH_9.2\r\n")],
    ["not-mysql", (socket) => socket.end()],
    ["no-greeting", () => {}],
    ["too-many-connections", (socket) => socket.end(packet([0xff, 0x10, 0x04], "Too many connections"))],
    ["timeout", (socket) => socket.write(GREETING_WITHOUT_TLS)],
    ["login-cut-off", (socket) => socket.on("data", () => socket.end()).write(GREETING_WITHOUT_TLS)],
    [
      "login-failed",
      (socket) => socket.on("data", () => socket.write(Buffer.from([1, 0, 0, 2, 0x77]))).write(GREETING_WITHOUT_TLS),
    ],
    [
      "answer-too-large",
      (socket) => socket.on("data", () => socket.write(Buffer.alloc(2e6, 0xff))).write(GREETING_WITHOUT_TLS),
    ],
  ])("case %# is reported as %s", async ([code, behave]) => {
    const options = { timeoutMs: 1000, maxAnswerBytes: 1e6 };
    await expect(open(await listen(behave), options)).rejects.toMatchObject(problem(code));
  });
});

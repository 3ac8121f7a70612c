import { withClient } from "@cachedeck/db/session";
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { appRouter } from "../root.ts";
import { listOperations } from "./operations.ts";
import { startTestServer, type TestServer } from "./testing.ts";

let server: TestServer;
let admin: Awaited<ReturnType<TestServer["join"]>>;

beforeAll(async () => {
  server = await startTestServer();
  admin = await server.join("admin@example.com", "admin");
});
afterAll(() => server.stop());

async function rest(route, body, headers = admin.token) {
  const response = await server.call(route.replace(" ", " /v1"), headers, body);
  return { status: response.status, body: await response.json() };
}

test("health needs no login, and is 200 only while a control service is heard from", async () => {
  const heard = async (agoMs) => {
    const replica = { id: "a", seenAt: new Date(Date.now() - agoMs) };
    await server.store.prisma.controlReplica.upsert({ where: { id: "a" }, create: replica, update: replica });
    return (await server.call("GET /health")).status;
  };
  expect(await (await server.call("GET /health")).json()).toMatchObject({
    ok: false,
    store: true,
    control: false,
    problem: { code: "no-control" },
  });
  expect(await heard(20_000)).toBe(503);
  expect(await heard(0)).toBe(200);
});

describe("REST input", () => {
  test.each([
    ['{"name": "shop", "observeOnly": "false"}', "observeOnly: Expected boolean, received string."],
    ['{"name": "shop", "observe_only": true}', '"observe_only" is not a field here'],
    ["{}", "name: This is required."],
    ["{name", "not valid JSON"],
    ["[]", "must be a JSON object"],
  ])("%s is refused with its cause", async (body, message) => {
    expect(await rest("POST /clusters", body)).toMatchObject({
      status: 400,
      body: { message: expect.stringContaining(message) },
    });
    expect(await server.store.prisma.cluster.count({ where: { name: "shop" } })).toBe(0);
  });

  test("numbers in a query string are read as numbers, and rubbish is refused", async () => {
    expect((await rest("GET /activity?limit=1")).body.items).toHaveLength(1);
    expect(await rest("GET /activity?limit=")).toMatchObject({ status: 400, body: { fields: [{ field: "limit" }] } });
  });

  test("values that PostgreSQL cannot hold, and broken escapes, are refused", async () => {
    expect((await rest("GET /activity?cluster=a%00b")).status).toBe(400);
    expect((await rest("GET /queries/99999999999/cache")).status).toBe(400);
    expect((await rest("DELETE /people/%E0%A4%A")).status).toBe(400);
  });

  test("a wrong method is told the right ones, and a wrong path where to look", async () => {
    expect(await rest("PUT /me")).toMatchObject({ status: 405, body: { message: "This path takes GET." } });
    expect(await rest("GET /nothing")).toMatchObject({
      status: 404,
      body: { message: expect.stringContaining("openapi.json") },
    });
  });

  test("a body over the limit is refused, and a stranger's limit is far lower", async () => {
    expect((await rest("POST /clusters", " ".repeat(8 * 2 ** 20 + 1))).status).toBe(413);
    expect((await server.call("POST /auth/sign-in/email", {}, " ".repeat(20_000))).status).toBe(413);
  });
});

test("a body nested without end, and too long a batch, are refused", async () => {
  const nested = `{"name": ${"[".repeat(200_000)}${"]".repeat(200_000)}}`;
  const batch = `POST /trpc/${Array(51).fill("access.me").join()}?batch=1`;
  expect((await server.call("POST /v1/clusters", admin.token, nested)).status).toBe(400);
  expect((await server.call("POST /trpc/fleet.createCluster", admin.session, nested)).status).toBe(400);
  expect((await server.call(batch, admin.session, {})).status).toBe(400);
});

test("a person with 256 requests in progress is refused more, and nobody else is", async () => {
  const other = await server.join("patient@example.com", "viewer");
  const release = Promise.withResolvers<void>();
  // A request is in progress until its body has arrived.
  const slowBody = () => new ReadableStream({ pull: (stream) => release.promise.then(() => stream.close()) });
  const calls = Array.from({ length: 257 }, () => server.call("POST /v1/check", admin.token, slowBody()));
  const refusal = await Promise.race(calls);
  expect([refusal.status, (await refusal.json()).message]).toEqual([429, expect.stringContaining("256 requests")]);
  expect((await server.call("GET /v1/me", other.token)).status).toBe(200);
  release.resolve();
  expect((await Promise.all(calls)).filter(({ status }) => status === 429)).toHaveLength(1);
  expect((await server.call("GET /v1/me", admin.token)).status).toBe(200);
});

test("a store that cannot be reached is named, and the API is back with it", async () => {
  const log = vi.spyOn(console, "error").mockImplementation(() => {});
  const { pool } = server.store;
  const [{ name }] = (await pool.query("SELECT current_database() AS name")).rows;
  const maintenance = new URL("postgres", pool.options.connectionString).href;
  await withClient(maintenance, async (client) => {
    await client.query(`ALTER DATABASE ${name} ALLOW_CONNECTIONS false`);
    await client.query("SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = $1", [name]);
    for (const credentials of [admin.token, admin.session]) {
      const reply = await server.call("GET /v1/clusters", credentials);
      expect([reply.status, (await reply.json()).problem?.code]).toEqual([503, "store-down"]);
    }
    await client.query(`ALTER DATABASE ${name} ALLOW_CONNECTIONS true`);
  });
  expect((await server.call("GET /v1/clusters", admin.token)).status).toBe(200);
  log.mockRestore();
});

test("an unexpected failure is logged, and tells the caller nothing of itself", async () => {
  const log = vi.spyOn(console, "error").mockImplementation(() => {});
  await server.store.pool.query('ALTER TABLE "Event" RENAME TO "Away"');
  const replies = [
    await server.call("GET /v1/activity", admin.token),
    await server.call("POST /trpc/activity.list", admin.session, {}),
  ];
  await server.store.pool.query('ALTER TABLE "Away" RENAME TO "Event"');
  for (const reply of replies) {
    expect(reply.status).toBe(500);
    expect(await reply.text()).not.toMatch(/Event|prisma|stack/i);
  }
  expect(log).toHaveBeenCalledWith(expect.stringContaining("Event"));
  log.mockRestore();
});

describe("requests from pages", () => {
  const from = (origin, host = "127.0.0.1:3000") => ({ ...admin.session, origin, host });

  test.each(["https://example.com", "http://127.0.0.1:8025", "null"])(
    "%s cannot use a signed-in browser",
    async (origin) => {
      for (const route of ["POST /v1/clusters", "POST /trpc/fleet.createCluster", "POST /auth/sign-out"]) {
        expect((await server.call(route, from(origin), { name: "forged" })).status).toBe(403);
      }
    },
  );

  test("a change cannot be made by following a link", async () => {
    const input = encodeURIComponent('{"name":"forged"}');
    expect((await server.call(`GET /trpc/fleet.createCluster?input=${input}`, admin.session)).status).toBe(405);
  });

  test("the console works under any name of its own", async () => {
    expect(
      (await rest("POST /clusters", { name: "local" }, from("http://localhost:3000", "localhost:3000"))).status,
    ).toBe(200);
  });
});

describe("activity", () => {
  test("names who acted, and through which interface", async () => {
    await rest("POST /clusters", { name: "via-web" }, admin.session);
    await rest("POST /clusters", { name: "via-rest" });
    await rest("POST /clusters", { name: "via-cli" }, { ...admin.token, "x-cachedeck-via": "cli" });
    const { items } = (await rest("GET /activity?search=VIA-")).body;
    expect(items).toMatchObject(
      ["cli", "rest", "web"].map((via) => ({ via, cluster: `via-${via}`, actor: "admin@example.com" })),
    );
  });

  test("pages join up with nothing missed or repeated", async () => {
    const all = (await rest("GET /activity")).body.items;
    const first = (await rest("GET /activity?limit=2")).body;
    const others = (await rest(`GET /activity?cursor=${first.nextCursor}`)).body;
    expect([...first.items, ...others.items]).toEqual(all);
    expect(others.nextCursor).toBeNull();
  });

  test("only admins see changes to people and tokens", async () => {
    const { token } = await server.join("operator@example.com", "operator");
    expect((await rest("GET /activity?subject=access")).body.items).not.toEqual([]);
    expect((await rest("GET /activity?subject=access", undefined, token)).body.items).toEqual([]);
  });
});

test("search takes words in any order, and wildcards as text", async () => {
  const { id: clusterId } = (await rest("POST /clusters", { name: "searched" })).body;
  const texts = ["SELECT * FROM order_items WHERE id = ?", "SELECT * FROM orderXitems"];
  await server.store.prisma.query.createMany({
    data: texts.map((text) => ({ clusterId, schema: "shop", fingerprint: text, text })),
  });
  expect((await rest("GET /search?text=order_ITEMS+select")).body.queries).toMatchObject([
    { text: texts[0], cluster: "searched" },
  ]);
  expect((await rest("GET /search?text=%25")).body.queries).toEqual([]);
});

test("the OpenAPI document has every operation with its role, and no dangling reference", async () => {
  const { body } = await rest("GET /openapi.json");
  for (const { path, method, role } of listOperations(appRouter)) {
    expect(body.paths[path][method.toLowerCase()]).toMatchObject({
      "x-role": role,
      summary: expect.any(String),
      tags: [expect.any(String)],
    });
  }
  for (const [, name] of JSON.stringify(body).matchAll(/"#\/components\/schemas\/([^"]+)"/g)) {
    expect(Object.keys(body.components.schemas)).toContain(name);
  }
});

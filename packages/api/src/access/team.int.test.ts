import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { BASE_URL, bearer, type Credentials, cookiesOf, startTestServer, type TestServer } from "../http/testing.ts";
import { createSetupLink, createSignInLink, ensureAdmin } from "./bootstrap.ts";

const password = "a long enough password";
let server: TestServer;
let admin: Credentials;

beforeAll(async () => {
  server = await startTestServer();
});
afterAll(() => server.stop());

const json = async (...args) => (await server.call(...args)).json();
const status = async (...args) => (await server.call(...args)).status;
const signIn = (email, text, headers = {}) =>
  server.call("POST /auth/sign-in/email", headers, { email, password: text });

async function invite(email, role) {
  const { url } = await json("POST /v1/invitations", admin, { email, role });
  return cookiesOf(await server.redeem(url, { name: "Someone", password }));
}

test("the set-up link survives bad input, makes one admin, and then is gone", async () => {
  const link = await createSetupLink(server.store.prisma, BASE_URL);
  const fields = { name: "Admin", email: " Admin@Example.com", password };
  expect(await (await server.redeem(link, { ...fields, password: "short" })).json()).toMatchObject({
    message: expect.stringContaining("at least 8"),
  });
  const racers = await Promise.all([server.redeem(link, fields), server.redeem(link, fields)]);
  expect(racers.map((reply) => reply.status).sort()).toEqual([200, 410]);
  admin = cookiesOf(racers.find((reply) => reply.ok));
  expect(await json("GET /v1/me", admin)).toEqual({
    email: "admin@example.com",
    name: "Admin",
    role: "admin",
    hasPassword: true,
  });
  expect(await createSetupLink(server.store.prisma, BASE_URL)).toBeNull();
});

test("nobody can sign themselves up or edit their own record", async () => {
  expect(await status("POST /auth/sign-up/email", {}, { email: "stranger@example.com", name: "S", password })).toBe(
    404,
  );
  expect(await status("POST /auth/update-user", admin, { role: "admin" })).toBe(404);
});

test("a password signs in at any host name, and signing out ends the session", async () => {
  const local = { host: "localhost:3000", origin: "http://localhost:3000" };
  const reply = await signIn("ADMIN@example.com", password, local);
  expect(reply.headers.get("set-cookie")).toMatch(/HttpOnly; SameSite=Lax/);
  const session = { ...cookiesOf(reply), ...local };
  expect(await status("GET /v1/me", session)).toBe(200);
  expect(await status("POST /auth/sign-out", session, {})).toBe(200);
  expect(await status("GET /v1/me", session)).toBe(401);
});

test("after ten wrong passwords, from any clients, even the right one must wait", async () => {
  await invite("guessed@example.com", "viewer");
  const tries = Array.from({ length: 12 }, (_, n) =>
    signIn("Guessed@example.com", "wrong", { "x-forwarded-for": `192.0.2.${n}` }),
  );
  expect((await Promise.all(tries)).map((reply) => reply.status).sort()).toEqual([...Array(10).fill(401), 429, 429]);
  const refused = await signIn("guessed@example.com", password);
  expect([refused.status, Number(refused.headers.get("retry-after")) > 0]).toEqual([429, true]);
  const form = { "content-type": "application/x-www-form-urlencoded" };
  expect(await status("POST /auth/sign-in/email", form, `email=guessed@example.com&password=${password}`)).toBe(400);
  await server.store.prisma.throttle.updateMany({ data: { resetsAt: new Date(0) } });
  expect((await signIn("guessed@example.com", password)).status).toBe(200);
});

test("one client gets a hundred tries, whatever it tries", async () => {
  const client = { "x-forwarded-for": "192.0.2.200" };
  const tries = await Promise.all(Array.from({ length: 101 }, () => status("POST /auth/redeem-link", client, {})));
  expect(tries.filter((code) => code === 429)).toHaveLength(1);
});

describe("links", () => {
  test("an invitation fixes the address and the role", async () => {
    const { url, mailed } = await json("POST /v1/invitations", admin, {
      email: "operator@example.com",
      role: "operator",
    });
    const session = cookiesOf(
      await server.redeem(url, { name: "O", password, email: "other@example.com", role: "admin" }),
    );
    expect(await json("GET /v1/me", session)).toMatchObject({ email: "operator@example.com", role: "operator" });
    expect(mailed).toBe(false);
  });

  test("a replaced, withdrawn or expired invitation does not work", async () => {
    const send = async (email) => (await json("POST /v1/invitations", admin, { email, role: "viewer" })).url;
    const urls = [await send("a@example.com"), await send("a@example.com"), await send("b@example.com")];
    await server.store.prisma.accessLink.updateMany({
      where: { email: "a@example.com" },
      data: { expiresAt: new Date(0) },
    });
    await server.call("DELETE /v1/invitations/b%40example.com", admin);
    for (const url of urls) expect((await server.redeem(url, { name: "A", password })).status).toBe(410);
  });

  test("a reset replaces the password and ends the other sessions", async () => {
    const old = await invite("forgetful@example.com", "viewer");
    const { url } = await json("POST /v1/people/forgetful@example.com/password-reset", admin);
    await server.redeem(url, { password: "another long password" });
    expect(await status("GET /v1/me", old)).toBe(401);
    expect((await signIn("forgetful@example.com", password)).status).toBe(401);
    expect((await signIn("forgetful@example.com", "another long password")).status).toBe(200);
  });

  test("a sign-in link works once", async () => {
    const link = await createSignInLink(server.store.prisma, BASE_URL, "admin@example.com");
    expect([(await server.redeem(link)).status, (await server.redeem(link)).status]).toEqual([200, 410]);
  });
});

describe("people and tokens", () => {
  test("the last admin can be neither lowered nor removed", async () => {
    expect(await status("PUT /v1/people/admin@example.com/role", admin, { role: "viewer" })).toBe(409);
    expect(await status("DELETE /v1/people/admin@example.com", admin)).toBe(409);
  });

  test("a session and a token follow their owner's role, and go with them", async () => {
    const { session, token } = await server.join("leaver@example.com", "admin");
    await server.call("PUT /v1/people/leaver@example.com/role", admin, { role: "viewer" });
    for (const credentials of [session, token]) expect((await json("GET /v1/me", credentials)).role).toBe("viewer");
    await server.call("DELETE /v1/people/leaver@example.com", admin);
    for (const credentials of [session, token]) expect(await status("GET /v1/me", credentials)).toBe(401);
  });

  test("a token cannot make one that is stronger or lives longer", async () => {
    const token = bearer((await json("POST /v1/tokens", admin, { name: "t", role: "viewer", expiresIn: "1h" })).token);
    expect(await status("POST /v1/tokens", token, { name: "t", role: "operator", expiresIn: "5m" })).toBe(422);
    expect(await status("POST /v1/tokens", token, { name: "t", role: "viewer", expiresIn: "2h" })).toBe(422);
    expect(await status("POST /v1/tokens", token, { name: "t", role: "viewer", expiresIn: null })).toBe(422);
    expect(await status("POST /v1/tokens", token, { name: "t", role: "viewer", expiresIn: "5m" })).toBe(200);
  });

  test("a token stops when it expires or is revoked, which others cannot do", async () => {
    const create = () => json("POST /v1/tokens", admin, { name: "t", role: "viewer" });
    const [expired, revoked] = [await create(), await create()];
    const other = await server.join("other@example.com", "operator");
    expect(await json("GET /v1/tokens", other.token)).toMatchObject([{ owner: "other@example.com" }]);
    expect(await status(`DELETE /v1/tokens/${revoked.id}`, other.token)).toBe(404);
    await server.call(`DELETE /v1/tokens/${revoked.id}`, admin);
    await server.store.prisma.apiToken.update({ where: { id: expired.id }, data: { expiresAt: new Date(0) } });
    for (const { token } of [expired, revoked]) expect(await status("GET /v1/me", bearer(token))).toBe(401);
  });

  test("a token is not stored, and using it again writes nothing", async () => {
    const { id, token } = await json("POST /v1/tokens", admin, { name: "t", role: "viewer" });
    const useAndRead = async () => {
      await server.call("GET /v1/me", bearer(token));
      return (await server.store.pool.query('SELECT xmin, * FROM "ApiToken" WHERE id = $1', [id])).rows[0];
    };
    const first = await useAndRead();
    expect(first.lastUsedAt).not.toBeNull();
    expect(await useAndRead()).toEqual(first);
    expect(JSON.stringify([first, await json("GET /v1/activity", admin)])).not.toContain(token);
  });
});

test("the unattended admin keeps a changed password, and takes a changed token", async () => {
  const settings = { email: "robot@example.com", password, token: "first-token-of-sixteen" };
  await ensureAdmin(server.store.prisma, settings);
  const session = cookiesOf(await signIn(settings.email, password));
  expect(
    await status("POST /auth/change-password", session, { currentPassword: password, newPassword: "changed by hand" }),
  ).toBe(200);
  await ensureAdmin(server.store.prisma, { ...settings, token: "second-token-of-sixteen" });
  expect((await signIn(settings.email, "changed by hand")).status).toBe(200);
  expect(await status("GET /v1/me", bearer(settings.token))).toBe(401);
  expect(await json("GET /v1/me", bearer("second-token-of-sixteen"))).toMatchObject({ role: "admin" });
  await expect(ensureAdmin(server.store.prisma, { ...settings, token: "short" })).rejects.toThrow(
    "CACHEDECK_ADMIN_TOKEN",
  );
});

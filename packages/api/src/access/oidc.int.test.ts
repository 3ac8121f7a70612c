import { OAuth2Server } from "oauth2-mock-server";
import { afterAll, beforeAll, expect, test } from "vitest";
import { BASE_URL, type Credentials, cookiesOf, startTestServer, type TestServer } from "../http/testing.ts";

const provider = new OAuth2Server();
let server: TestServer;
let admin: Credentials;
let settings: Record<string, unknown>;
let claims: object;

beforeAll(async () => {
  await provider.issuer.keys.generate("RS256");
  await provider.start(0, "127.0.0.1");
  provider.issuer.url = `http://127.0.0.1:${provider.address().port}`;
  provider.service.on("beforeTokenSigning", ({ payload }) => Object.assign(payload, claims));
  server = await startTestServer();
  admin = (await server.join("admin@example.com", "admin")).token;
  settings = { name: "Example ID", issuer: provider.issuer.url, clientId: "console", domains: ["example.org"] };
  const saved = await server.call("PUT /v1/settings/oidc", admin, { ...settings, clientSecret: "the client secret" });
  expect(saved.status).toBe(200);
});
afterAll(() => Promise.all([server.stop(), provider.stop()]));

/** Follows the redirects as a browser would. */
async function signIn(email, extra) {
  claims = { sub: `id of ${email}`, email, email_verified: true, ...extra };
  const started = await server.call("GET /auth/sso?next=/caches");
  const approved = await fetch(started.headers.get("location"), { redirect: "manual" });
  const callback = approved.headers.get("location").replace(`${BASE_URL}/api`, "");
  const returned = await server.call(`GET ${callback}`, cookiesOf(started));
  const { role = null } = await (await server.call("GET /v1/me", cookiesOf(returned))).json();
  return { role, landing: returned.headers.get("location").replace(BASE_URL, "") };
}

test("someone who has joined keeps their role, and lands where they were going", async () => {
  expect(await signIn("admin@example.com")).toEqual({ role: "admin", landing: "/caches" });
  expect(await server.store.prisma.account.findMany()).toMatchObject([
    { accessToken: null, idToken: null, refreshToken: null },
  ]);
});

test("an invited person joins in the invited role, which uses the invitation up", async () => {
  await server.call("POST /v1/invitations", admin, { email: "invited@example.com", role: "operator" });
  expect((await signIn("Invited@example.com")).role).toBe("operator");
  expect((await (await server.call("GET /v1/people", admin)).json()).invitations).toEqual([]);
});

test("an open domain lets viewers in, whatever role the provider claims", async () => {
  expect((await signIn("new@example.org", { role: "admin" })).role).toBe("viewer");
});

test.each(["stranger@example.com", "stranger@notexample.org"])("%s is turned away", async (email) => {
  expect(await signIn(email)).toEqual({ role: null, landing: expect.stringContaining("/sign-in?error=not_invited") });
});

test("an unverified address neither joins nor takes over an account", async () => {
  await server.join("victim@example.com", "admin");
  expect((await signIn("unverified@example.org", { email_verified: false })).role).toBeNull();
  expect(await signIn("victim@example.com", { email_verified: false })).toEqual({
    role: null,
    landing: expect.stringContaining("account_not_linked"),
  });
});

test("a token meant for another client is refused", async () => {
  expect((await signIn("admin@example.com", { aud: "another client" })).role).toBeNull();
});

test("the client secret is never returned or stored in the clear, and a save without it keeps it", async () => {
  expect((await server.call("PUT /v1/settings/oidc", admin, settings)).status).toBe(200);
  const seen = [
    await (await server.call("GET /v1/settings/oidc", admin)).text(),
    await (await server.call("GET /v1/activity", admin)).text(),
  ];
  expect(seen.join()).not.toMatch(/secret/i);
  expect(JSON.stringify(await server.store.prisma.setting.findMany())).not.toContain("the client secret");
  expect((await signIn("admin@example.com")).role).toBe("admin");
});

test("an issuer that is not one is refused, and the working settings stay", async () => {
  const reply = await server.call("PUT /v1/settings/oidc", admin, {
    ...settings,
    issuer: `${settings.issuer}/wrong`,
    clientSecret: "s",
  });
  expect([reply.status, (await reply.json()).problem.code]).toEqual([422, "oidc-discovery"]);
  expect((await signIn("admin@example.com")).role).toBe("admin");
});

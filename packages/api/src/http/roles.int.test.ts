import { hasRole, ROLES } from "@cachedeck/core/access/role";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { appRouter } from "../root.ts";
import { listOperations } from "./operations.ts";
import { bearer, startTestServer, type TestServer } from "./testing.ts";

const operations = listOperations(appRouter);
let server: TestServer;
const callers = [];

beforeAll(async () => {
  server = await startTestServer();
  callers.push({ role: null, session: {}, token: {} });
  callers.push({ role: null, session: { cookie: "cachedeck.session_token=made.up" }, token: bearer("cdk_made_up") });
  for (const role of ROLES) callers.push({ role, ...(await server.join(`${role}@example.com`, role)) });
});
afterAll(() => server.stop());

function outcome({ status }) {
  return { 401: "not signed in", 403: "forbidden", 500: "crashed" }[status] ?? "let in";
}

function expected(held, needed) {
  if (held === null) return "not signed in";
  return hasRole(held, needed) ? "let in" : "forbidden";
}

// The inputs are useless on purpose: a caller who is let in gets a 400 or a 404, and changes nothing.
test.each(operations)("$name is open to the $role role and above, over tRPC and REST", async (operation) => {
  const { name, method, path, role: needed } = operation;
  for (const { role, session, token } of callers) {
    const trpc = await server.call(`POST /trpc/${name}`, session, []);
    const rest = await server.call(
      `${method} /v1${path.replace(/{\w+}/g, "0")}`,
      token,
      method === "GET" ? undefined : "[]",
    );
    const want = expected(role, needed);
    expect({ role, trpc: outcome(trpc), rest: outcome(rest) }).toEqual({ role, trpc: want, rest: want });
  }
});

test("the event stream carries signals to every role, and none to a stranger", async () => {
  for (const { role, session } of callers) {
    const response = await server.call("GET /trpc/live", session);
    const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
    const sending = setInterval(async () => {
      await server.store.signals.send({ topic: "job", jobId: "private" });
      await server.store.signals.send({ topic: "samples", clusterId: 7 });
    }, 20);
    let text = "";
    while (!/samples|UNAUTHORIZED/.test(text)) text += (await reader.read()).value;
    clearInterval(sending);
    await reader.cancel();
    expect(text).toContain(role ? '{"topic":"samples","clusterId":7}' : "UNAUTHORIZED");
    expect(text).not.toContain("job");
  }
});

describe("the policy", () => {
  const names = (list) => list.map(({ name }) => name).sort();

  test("every operation but the event stream has a REST twin", () => {
    expect(names(operations)).toEqual(
      Object.keys(appRouter._def.procedures)
        .filter((name) => name !== "live")
        .sort(),
    );
  });

  test("a viewer can change nothing but their own tokens", () => {
    const open = operations.filter(({ type, role }) => type === "mutation" && role === "viewer");
    expect(names(open)).toEqual(["access.tokens.create", "access.tokens.revoke"]);
  });

  test("no GET changes anything, since origins are not checked on it", () => {
    expect(names(operations.filter(({ type, method }) => type === "mutation" && method === "GET"))).toEqual([]);
  });

  test("only admins give an address for the server to connect to", () => {
    const connecting = operations.filter(({ fields }) => /"(\w*[uU]rl|host|issuer)":{/.test(JSON.stringify(fields)));
    expect(names(connecting)).toContain("access.oidc.set");
    expect(names(connecting.filter(({ role }) => role !== "admin"))).toEqual([]);
  });

  test("only admins reach people, invitations and single sign-on", () => {
    const team = operations.filter(({ name }) => /^access\.(people|oidc)\./.test(name));
    expect(new Set(team.map(({ role }) => role))).toEqual(new Set(["admin"]));
  });
});

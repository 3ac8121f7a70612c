import type { Role } from "@cachedeck/core/access/role";
import type { Store } from "@cachedeck/db/store";
import { openTestStore, TEST_SECRET } from "@cachedeck/db/testing";
import { createSignInLink } from "../access/bootstrap.ts";
import { createPerson } from "../access/people.ts";
import { createApiServer } from "./server.ts";

export const BASE_URL = "http://127.0.0.1:3000";

export type Credentials = Record<string, string>;

export interface TestServer {
  store: Store;
  /** `route` is a method and a path under /api, such as "GET /v1/me". A body that is not a string or a stream is sent as JSON. */
  call(route: string, headers?: Credentials, body?: unknown): Promise<Response>;
  /** Adds a person, signs them in and gives them a token. */
  join(email: string, role: Role): Promise<{ session: Credentials; token: Credentials }>;
  redeem(url: string | null, fields?: object): Promise<Response>;
  stop(): Promise<void>;
}

export function cookiesOf(response: Response): Credentials {
  return {
    cookie: response.headers
      .getSetCookie()
      .map((cookie) => cookie.split(";")[0])
      .join("; "),
  };
}

export function bearer(token: string): Credentials {
  return { authorization: `Bearer ${token}` };
}

/** The whole HTTP API on a fresh database, with no socket. */
export async function startTestServer(): Promise<TestServer> {
  const store = await openTestStore();
  const api = createApiServer({ store, secret: TEST_SECRET, baseUrl: BASE_URL });

  function call(route: string, headers?: Credentials, body?: unknown): Promise<Response> {
    const [method, path] = route.split(" ");
    return api.handle(
      new Request(`${BASE_URL}/api${path}`, {
        method,
        headers: { host: new URL(BASE_URL).host, "content-type": "application/json", ...headers },
        body: typeof body === "string" || body instanceof ReadableStream ? body : JSON.stringify(body),
        duplex: "half",
      }),
    );
  }

  function redeem(url: string | null, fields?: object): Promise<Response> {
    return call("POST /auth/redeem-link", {}, { secret: url?.split("/").at(-1), ...fields });
  }

  return {
    store,
    call,
    redeem,
    async join(email: string, role: Role): ReturnType<TestServer["join"]> {
      await createPerson(store.prisma, { email, role });
      const session = cookiesOf(await redeem(await createSignInLink(store.prisma, BASE_URL, email)));
      const created = await call("POST /v1/tokens", session, { name: "test", role, expiresIn: null });
      return { session, token: bearer(((await created.json()) as { token: string }).token) };
    },
    stop: store.close,
  };
}

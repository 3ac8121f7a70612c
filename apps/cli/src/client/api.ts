import { describeError } from "../terminal.ts";

const TIMEOUT_MS = 60_000;

type Method = "GET" | "POST" | "PUT" | "PATCH" | "DELETE";
/** The query string of a GET or DELETE, and the JSON body of anything else. */
type Input = Record<string, unknown>;
export type Api = <Output>(method: Method, path: string, input?: Input) => Promise<Output>;

/** The console's answer to a call that it turned down. */
export class ApiError extends Error {
  readonly status: number;

  constructor(status: number, message: string) {
    super(status === 401 ? `${message} Check CACHEDECK_TOKEN.` : message);
    this.status = status;
  }
}

export function connectApi(baseUrl: string, token: string): Api {
  const base = URL.parse(`${baseUrl.replace(/\/+$/, "")}/api/v1`);
  if (!base?.protocol.startsWith("http") || base.username) {
    throw new Error("CACHEDECK_URL must look like https://cachedeck.example.com.");
  }
  if (!/^[!-~]+$/.test(token)) throw new Error("CACHEDECK_TOKEN holds a space or a character that no token has.");

  return async <Output>(method: Method, path: string, input: Input = {}): Promise<Output> => {
    const url = new URL(base.href + path);
    const hasBody = method !== "GET" && method !== "DELETE";
    for (const [name, value] of Object.entries(hasBody ? {} : input)) {
      if (value !== undefined) url.searchParams.set(name, String(value));
    }
    const response = await fetch(url, {
      method,
      headers: {
        authorization: `Bearer ${token}`,
        "x-cachedeck-via": "cli",
        ...(hasBody && { "content-type": "application/json" }),
      },
      body: hasBody ? JSON.stringify(input) : undefined,
      redirect: "manual",
      signal: AbortSignal.timeout(TIMEOUT_MS),
    }).catch((error) => {
      throw new Error(
        `Cannot reach Cachedeck at ${base.origin}: ${describeError(error.cause ?? error)}. Check CACHEDECK_URL.`,
      );
    });
    const text = await response.text();
    const answer = response.headers.get("content-type")?.includes("json") ? JSON.parse(text) : undefined;
    if (response.ok && answer !== undefined) return answer;
    if (typeof answer?.message === "string") throw new ApiError(response.status, answer.message);
    throw new Error(
      `${base.origin} answered with status ${response.status}, and not as Cachedeck does. Check CACHEDECK_URL.`,
    );
  };
}

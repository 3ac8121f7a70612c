import { TRPCError } from "@trpc/server";

const MIB = 2 ** 20;
const MAX_BODY_BYTES = 8 * MIB;
const MAX_ANONYMOUS_BODY_BYTES = 16 * 1024;

/** Reads the body into memory, giving up as soon as it passes the limit. */
export async function withLimitedBody(request: Request, signedIn: boolean): Promise<Request> {
  if (!request.body) return request;
  const limit = signedIn ? MAX_BODY_BYTES : MAX_ANONYMOUS_BODY_BYTES;
  const tooLarge = (): TRPCError =>
    new TRPCError({
      code: "PAYLOAD_TOO_LARGE",
      message: `This request may have at most ${signedIn ? `${limit / MIB} MiB` : `${limit / 1024} KiB`}.`,
    });
  if (Number(request.headers.get("content-length")) > limit) throw tooLarge();
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of request.body) {
    size += chunk.length;
    if (size > limit) throw tooLarge();
    chunks.push(chunk);
  }
  const { url, method, headers, signal } = request;
  return new Request(url, { method, headers, signal, body: Buffer.concat(chunks) });
}

/**
 * Refuses a change that a page of another origin asks for. SameSite cookies are not enough: they treat every port
 * of localhost, and every sibling subdomain, as the same site. Browsers always name the origin of such a request.
 */
export function requireSameOrigin({ method, headers }: Request, baseUrl: string): void {
  const origin = headers.get("origin");
  if (method === "GET" || origin === null) return;
  if (origin === new URL(baseUrl).origin || URL.parse(origin)?.host === headers.get("host")) return;
  const message = "This request came from another site. If a proxy stands in front of Cachedeck, set CACHEDECK_URL.";
  throw new TRPCError({ code: "FORBIDDEN", message });
}

/** The last hop, which a reverse proxy appends and Next fills in when there is none. */
export function clientAddress({ headers }: Request): string {
  return headers.get("x-forwarded-for")?.split(",").at(-1) ?? "";
}

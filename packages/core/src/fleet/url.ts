import { type NodeTarget, ProblemError } from "./node.ts";

export type NodeAddress = Omit<NodeTarget, "tls">;

const FORM = "mysql://user:password@host:port";

function badUrl(message: string, fix = `Write it as ${FORM}.`): ProblemError {
  // The URL holds a password, so no part of it is quoted back.
  return new ProblemError({ code: "bad-url", message, fix });
}

function decode(part: string): string {
  try {
    return decodeURIComponent(part);
  } catch {
    throw badUrl("The address has a % that starts no escape.", "Write a % in a password as %25.");
  }
}

/** Reads `mysql://user:password@host:port[/schema]`. The scheme may be left out. */
export function parseNodeUrl(text: string): NodeAddress {
  const trimmed = text.trim();
  const url = URL.parse(/^[a-z][a-z0-9+.-]*:\/\//i.test(trimmed) ? trimmed : `mysql://${trimmed}`);
  if (!url?.hostname || url.hash || `${url.pathname}${url.search}`.includes("@")) {
    throw badUrl("That is not a server address.", `Write it as ${FORM}, with / ? # in a password as %2F %3F %23.`);
  }
  if (url.href.includes("%00")) throw badUrl("The address holds a NUL character.");
  if (url.protocol !== "mysql:") throw badUrl("The address must start with mysql://.");
  if (url.search) throw badUrl("The address takes no options after ?.", "Choose TLS with the tls setting.");
  if (!url.username) throw badUrl("The address names no account.");
  if (!Number(url.port)) {
    throw badUrl("The address has no port.", "Add one: usually 6032 for ProxySQL, 3307 for Readyset, 3306 for MySQL.");
  }
  return {
    host: url.hostname.replace(/^\[|\]$/g, "").toLowerCase(),
    port: Number(url.port),
    user: decode(url.username),
    password: decode(url.password),
    schema: decode(url.pathname.slice(1)) || null,
  };
}

/** The URL for an address as a person types it, `host[:port][/schema]`, and an account. */
export function withAccount(address: string, user: string, password: string, defaultPort: number): string {
  const [server = "", ...path] = address
    .trim()
    .replace(/^mysql:\/\//i, "")
    .split("/");
  const withPort = /:\d+$/.test(server) ? server : `${server}:${defaultPort}`;
  return `mysql://${encodeURIComponent(user)}:${encodeURIComponent(password)}@${[withPort, ...path].join("/")}`;
}

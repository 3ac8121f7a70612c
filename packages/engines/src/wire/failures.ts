import { type Address, type NodeTarget, ProblemError } from "@cachedeck/core/fleet/node";
import { formatDuration } from "@cachedeck/core/time/duration";
import { whole } from "@cachedeck/core/words";
import type { QueryError } from "mysql2";

const MAX_SERVER_MESSAGE_LENGTH = 500;
const USUAL_PORTS = "MySQL usually listens on 3306, ProxySQL's admin interface on 6032 and Readyset on 3307.";

/** The server refused one statement. The session is still usable. */
export class StatementError extends ProblemError {
  readonly errno: number;
  readonly serverMessage: string;

  constructor(target: NodeTarget, errno: number, serverMessage: string) {
    const said = quoteServer(target, serverMessage);
    super({
      code: "statement-refused",
      message: `${formatAddress(target)} refused a statement with error ${errno}: ${said}`,
      fix: "Check the account's grants, and that the node is of the engine chosen.",
    });
    this.errno = errno;
    this.serverMessage = storable(serverMessage.slice(0, MAX_SERVER_MESSAGE_LENGTH));
  }
}

export function formatAddress({ host, port }: Address): string {
  return host.includes(":") ? `[${host}]:${port}` : `${host}:${port}`;
}

function problem(code: string, message: string, fix: string): ProblemError {
  return new ProblemError({ code, message, fix });
}

/** PostgreSQL refuses a NUL in any text, and half of a surrogate pair in JSON. */
export function storable(text: string): string {
  return (text.includes("\0") ? text.replaceAll("\0", "\uFFFD") : text).toWellFormed();
}

function quoteServer({ password }: NodeTarget, message: string): string {
  return storable(
    (password === "" ? message : message.replaceAll(password, "***")).slice(0, MAX_SERVER_MESSAGE_LENGTH),
  );
}

export function dialFailure(address: Address, error: NodeJS.ErrnoException): ProblemError {
  const where = formatAddress(address);
  if (error.syscall === "getaddrinfo") {
    return problem(
      "unknown-host",
      `The host name "${address.host}" does not resolve.`,
      "Check its spelling, and that the control service's machine can resolve it.",
    );
  }
  if (error.code === "ECONNREFUSED") {
    return problem("refused", `Nothing is listening on ${where}.`, `Check that the server is running. ${USUAL_PORTS}`);
  }
  return problem(
    "unreachable",
    `${where} cannot be reached (${error.code}).`,
    "Check the address, and the network between the control service and the node.",
  );
}

export function unreachable(address: Address, timeoutMs: number): ProblemError {
  return problem(
    "timeout",
    `${formatAddress(address)} did not accept a connection within ${formatDuration(timeoutMs)}.`,
    "Check the address, and that no firewall blocks the control service.",
  );
}

export function silentPort(address: Address, timeoutMs: number): ProblemError {
  return problem(
    "no-greeting",
    `${formatAddress(address)} accepted the connection but sent no MySQL greeting within ${formatDuration(timeoutMs)}.`,
    `Either the server is hung or this is not a MySQL port. ${USUAL_PORTS}`,
  );
}

export function notMysql(address: Address): ProblemError {
  return problem(
    "not-mysql",
    `${formatAddress(address)} does not speak the MySQL protocol.`,
    `Check the port. ${USUAL_PORTS}`,
  );
}

export function noAnswer(address: Address, timeoutMs: number): ProblemError {
  return problem(
    "timeout",
    `${formatAddress(address)} did not answer within ${formatDuration(timeoutMs)}.`,
    "Check whether the server is overloaded or hung.",
  );
}

export function answerTooLarge(address: Address, limit: number, unit: "bytes" | "values"): ProblemError {
  return problem(
    "answer-too-large",
    `${formatAddress(address)} sent more than ${whole(limit)} ${unit} in one answer.`,
    "Check that the node is of the engine chosen, and how many statements its statistics hold.",
  );
}

export function unreadableAnswer(): ProblemError {
  return problem(
    "unexpected-answer",
    "The node sent an answer that makes no sense, such as a counter that is not a number.",
    "Check that the node is of the engine chosen, and that nothing between it and the control service alters traffic.",
  );
}

export function connectionLost(address: Address): ProblemError {
  return problem(
    "connection-lost",
    `The connection to ${formatAddress(address)} was lost.`,
    "Check whether the server stopped or restarted.",
  );
}

export function loginFailure(target: NodeTarget, error: QueryError): ProblemError {
  const where = formatAddress(target);
  const said = quoteServer(target, error.message);
  if (error.code === "HANDSHAKE_NO_SSL_SUPPORT") {
    return problem(
      "tls-not-offered",
      `${where} does not offer TLS.`,
      "Give the server a certificate, or turn TLS off.",
    );
  }
  if (error.code === "PUBLIC_KEY_RETRIEVAL_NOT_ALLOWED") {
    return problem(
      "cold-password-cache",
      `${where} has no cached login for "${target.user}" and needs the password itself, which is only sent over TLS.`,
      "Turn TLS on for this node. Without it, logins fail after each restart or FLUSH PRIVILEGES.",
    );
  }
  if (error.message.includes("can only connect locally")) {
    return problem(
      "local-only",
      `ProxySQL lets "${target.user}" connect only from its own machine.`,
      "Add an account with another name to admin-admin_credentials, such as 'admin:...;cachedeck:...', and use that.",
    );
  }
  switch (error.errno) {
    case 1045:
    case 1698:
      return problem(
        "access-denied",
        `${where} refused the user name or password for "${target.user}".`,
        "Check both, that the account may connect from the control service's address, and whether it requires TLS.",
      );
    case 1044:
    case 1049:
      return problem(
        "unknown-schema",
        `${where} has no schema "${target.schema}" that "${target.user}" may use.`,
        "Correct the schema at the end of the address, or leave it out.",
      );
    case 1040:
    case 1203:
    case 1226:
      return problem("too-many-connections", `${where} is full: ${said}`, "Raise its connection limit.");
    case 1129:
    case 1130:
      return problem(
        "host-not-allowed",
        `${where} does not admit the control service's address: ${said}`,
        "Create the account for that address, or flush the server's host cache if it was blocked.",
      );
    case 3159:
      return problem("tls-required", `${where} accepts only encrypted connections.`, "Turn TLS on for this node.");
  }
  if (error.code === "PROTOCOL_CONNECTION_LOST" || error.code === "ECONNRESET") {
    return problem(
      "login-cut-off",
      `${where} closed the connection during login.`,
      "Check the server's log. Readyset does this when the schema is unknown or its MySQL server is down.",
    );
  }
  return problem("login-failed", `Logging in to ${where} failed: ${said}`, "Check the account on the server.");
}

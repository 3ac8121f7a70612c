import { checkServerIdentity, type TLSSocket } from "node:tls";
import { type NodeTarget, ProblemError, type Tls } from "@cachedeck/core/fleet/node";
import type { SslOptions } from "mysql2";
import { formatAddress } from "./failures.ts";

/** The handshake accepts any certificate, so that `certificateFailure` can name the one it refuses. */
export function sslOptions(tls: Tls): SslOptions {
  return { rejectUnauthorized: false, ca: tls.mode === "verify" ? tls.ca : undefined };
}

/** Why no password may be sent over this socket, or `null` when it may. */
export function certificateFailure(target: NodeTarget, socket: TLSSocket, error?: Error): ProblemError | null {
  const where = formatAddress(target);
  if (error) {
    return new ProblemError({
      code: "tls-handshake",
      message: `The TLS handshake with ${where} failed (${"code" in error ? error.code : error.message}).`,
      fix: "Check the server's certificate and that it allows TLS 1.2 or later.",
    });
  }
  const certificate = socket.getPeerCertificate();
  const offered = certificate.fingerprint256 ?? "missing";
  if (target.tls.mode === "pinned" && hexDigits(offered) !== hexDigits(target.tls.fingerprint)) {
    return new ProblemError({
      code: "tls-pin-mismatch",
      message: `${where} presented a certificate other than the pinned one. Its SHA-256 fingerprint is ${offered}.`,
      fix: "If the certificate was replaced on purpose, confirm that fingerprint on the server and pin it.",
    });
  }
  if (target.tls.mode !== "verify") return null;
  if (!socket.authorized) {
    return new ProblemError({
      code: "tls-untrusted",
      message: `The certificate of ${where} is not trusted (${socket.authorizationError}).`,
      fix: `Give the CA certificate that signed it, or pin its SHA-256 fingerprint, ${offered}.`,
    });
  }
  const name = target.serverName ?? target.host;
  if (checkServerIdentity(name, certificate) === undefined) return null;
  return new ProblemError({
    code: "tls-wrong-name",
    message: `The certificate of ${where} was not issued for "${name}".`,
    fix: `Connect by a name that it lists, or pin its SHA-256 fingerprint, ${offered}.`,
  });
}

function hexDigits(fingerprint: string): string {
  return fingerprint.replaceAll(/[:\s]/g, "").toUpperCase();
}

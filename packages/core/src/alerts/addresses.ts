import { z } from "zod";

export const DEFAULT_SENDER = "Cachedeck <cachedeck@localhost>";

/** Nodemailer reads a URL's query as options, some of which run a program or open a file. Only these pass. */
const SMTP_OPTIONS = ["requireTLS", "ignoreTLS", "tls.rejectUnauthorized", "tls.servername", "name"];

function parsesAs(protocols: readonly string[]): (text: string) => boolean {
  return (text) => {
    const url = URL.parse(text);
    return url !== null && url.hostname !== "" && protocols.includes(url.protocol);
  };
}

export const smtpUrl = z
  .string()
  .trim()
  .max(2000)
  .refine(parsesAs(["smtp:", "smtps:"]), {
    error: "Write smtp://user:password@host:587, or smtps:// for port 465. Percent-encode symbols in the password.",
    abort: true,
  })
  .refine(
    (text) => [...new URL(text).searchParams.keys()].every((option) => SMTP_OPTIONS.includes(option)),
    `The options allowed are ${SMTP_OPTIONS.join(", ")}.`,
  );

export const sender = z
  .string()
  .trim()
  .max(200)
  .regex(
    /^(?:[^\s<>@]+@[^\s<>@]+|[^<>\p{Cc}]*<[^\s<>@]+@[^\s<>@]+>)$/u,
    "Write an address, such as alerts@example.com or Cachedeck <alerts@example.com>.",
  );

export const webhookUrl = z
  .string()
  .trim()
  .max(2000)
  .refine(parsesAs(["http:", "https:"]), {
    error: "Write an address that starts with https:// or http://.",
    abort: true,
  })
  .refine(
    (text) => new URL(text).username + new URL(text).password === "",
    "Put the secret in the path or the query, not before the host.",
  );

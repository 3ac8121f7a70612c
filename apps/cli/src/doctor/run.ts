import { statfs } from "node:fs/promises";
import type { Health } from "@cachedeck/api/http/health";
import { ProblemError } from "@cachedeck/core/fleet/node";
import { amount } from "@cachedeck/core/words";
import { findStoreProblem } from "@cachedeck/db/condition";
import { readMailStatus, readSavedMailServer } from "@cachedeck/db/mail/settings";
import { requireMigrated } from "@cachedeck/db/migrate";
import { withClient } from "@cachedeck/db/session";
import type { Store } from "@cachedeck/db/store";
import { createTransport } from "nodemailer";
import { type Installation, openInstallation } from "../installation/open.ts";
import { findSecretMismatch } from "../installation/secret.ts";
import { findRunningServices } from "../installation/services.ts";
import { withStore } from "../installation/store.ts";
import { checkPort, localUrl } from "../launcher/address.ts";
import { checkEnvironment } from "../launcher/environment.ts";
import type { LaunchOptions } from "../launcher/launch.ts";
import { describeError, say, sayJson } from "../terminal.ts";
import { type Finding, type Outcome, runCheck } from "./finding.ts";
import { checkNodes } from "./nodes.ts";

const TIMEOUT_MS = 5000;
const LOW_DISK_BYTES = 1e9;

function ok(message: string): Outcome {
  return { status: "ok", message };
}

async function checkSettings(): Promise<Outcome> {
  checkEnvironment(process.env);
  return ok("The environment variables are valid.");
}

async function checkConsolePort({ host, port }: LaunchOptions): Promise<Outcome> {
  try {
    await checkPort(host, port);
    return ok(`Port ${port} on ${host} is free.`);
  } catch (error) {
    const url = localUrl(host, port);
    const health = await fetch(`${url}/api/health`, { signal: AbortSignal.timeout(TIMEOUT_MS), redirect: "manual" })
      .then((response) => response.json() as Promise<Partial<Health> | null>)
      .catch(() => null);
    if (health?.control === undefined) throw error;
    if (!health.problem) return ok(`Cachedeck answers at ${url}.`);
    throw new Error(`Cachedeck answers at ${url}, but is not well. ${health.problem.message}`);
  }
}

async function checkStore({ databaseUrl }: Installation): Promise<Outcome> {
  const { rows } = await withClient(databaseUrl, async (client) => {
    await requireMigrated(client);
    return client.query(`SELECT current_setting('server_version') AS version,
      pg_size_pretty(pg_database_size(current_database())) AS size`);
  });
  const services = await findRunningServices(databaseUrl);
  return ok(
    `PostgreSQL ${rows[0].version}, ${rows[0].size}, up to date. Services connected: ${services.join(", ") || "none"}.`,
  );
}

async function checkDisk({ pool }: Store, dataDir: string): Promise<Outcome> {
  const problem = await findStoreProblem(pool);
  if (problem) throw new ProblemError(problem);
  if (process.env.DATABASE_URL) return ok("The store can write to its disk.");
  const { bavail, bsize } = await statfs(dataDir);
  const message = `${amount((bavail * bsize) / 1e9)} GB free for ${dataDir}.`;
  return { status: bavail * bsize < LOW_DISK_BYTES ? "warning" : "ok", message };
}

async function checkSecret(installation: Installation): Promise<Outcome> {
  const mismatch = await findSecretMismatch(installation);
  if (mismatch) throw new Error(mismatch);
  return ok(`The secret in ${installation.secretSource} opens every stored password.`);
}

/** Connects and logs in. It sends nothing. */
async function checkMail(store: Store): Promise<Outcome> {
  const url = (await readSavedMailServer(store))?.url ?? process.env.SMTP_URL;
  if (!url) {
    const status = await readMailStatus(store.prisma);
    const message = status
      ? `The control service uses ${status.server}. Set SMTP_URL here too, to test it.`
      : "No mail server is set, so no alert is mailed. Set SMTP_URL, or use the Settings page.";
    return { status: "warning", message };
  }
  const { host } = new URL(url);
  await createTransport({ url, connectionTimeout: TIMEOUT_MS, greetingTimeout: TIMEOUT_MS, socketTimeout: TIMEOUT_MS })
    .verify()
    .catch((error: unknown) => {
      throw new Error(`The mail server ${host} cannot be used: ${describeError(error)}`);
    });
  return ok(`The mail server ${host} accepts the connection.`);
}

async function examine(options: LaunchOptions): Promise<Finding[]> {
  const findings = [await runCheck("settings", checkSettings), await runCheck("port", () => checkConsolePort(options))];
  try {
    await using installation = await openInstallation({ dataDir: options.dataDir, create: false, share: true });
    findings.push({ check: "store", ...(await checkStore(installation)) });
    findings.push(await runCheck("secret", () => checkSecret(installation)));
    await withStore(installation, async (store) => {
      findings.push(await runCheck("disk", () => checkDisk(store, options.dataDir)));
      findings.push(await runCheck("mail", () => checkMail(store)), ...(await checkNodes(store)));
    });
  } catch (error) {
    findings.push({ check: "store", status: "failed", message: describeError(error) });
  }
  return findings;
}

export async function doctor(options: LaunchOptions & { json?: true }): Promise<void> {
  const findings = await examine(options);
  const healthy = findings.every(({ status }) => status !== "failed");
  if (!healthy) process.exitCode = 1;
  if (options.json) return sayJson({ ok: healthy, findings });
  for (const { status, check, message } of findings) {
    say(`${status.padEnd(8)}${check}: ${message.replaceAll("\n", `\n${" ".repeat(10)}`)}`);
  }
}

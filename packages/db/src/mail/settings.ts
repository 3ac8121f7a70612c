import type { Secrets } from "../secrets.ts";
import { readSetting, writeSetting } from "../settings.ts";
import type { Entities, Store } from "../store.ts";

/** Saved on the Settings page. It takes the place of the environment's. */
const SAVED = "mail";
/** What the control services found in their environment, which a web server may not share. */
const ENVIRONMENT = "mailEnvironment";

export interface MailServer {
  url: string;
  from: string;
}

export interface MailStatus {
  source: "settings" | "environment";
  /** The address without its password. */
  server: string;
  from: string;
}

type Shown = Omit<MailStatus, "source">;

function shown({ url, from }: MailServer): Shown {
  const { protocol, username, host } = new URL(url);
  return { server: `${protocol}//${username && `${username}@`}${host}`, from };
}

export function saveMailServer(entities: Entities, secrets: Secrets, server: MailServer | null): Promise<void> {
  return writeSetting(entities, SAVED, server && { ...shown(server), sealedUrl: secrets.seal(server.url) });
}

export function publishEnvironmentServer(entities: Entities, server: MailServer | null): Promise<void> {
  return writeSetting(entities, ENVIRONMENT, server && shown(server));
}

export async function readSavedMailServer({ prisma, secrets }: Store): Promise<MailServer | null> {
  const saved = await readSetting<Shown & { sealedUrl: string }>(prisma, SAVED);
  return saved ? { url: secrets.open(saved.sealedUrl), from: saved.from } : null;
}

/** `null` while no mail server is set. */
export async function readMailStatus(entities: Entities): Promise<MailStatus | null> {
  const saved = await readSetting<Shown>(entities, SAVED);
  const found = saved ?? (await readSetting<Shown>(entities, ENVIRONMENT));
  return found ? { source: saved ? "settings" : "environment", server: found.server, from: found.from } : null;
}

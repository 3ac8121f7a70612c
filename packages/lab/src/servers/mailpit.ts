import { join } from "node:path";
import type { OnProgress } from "../install/cache.ts";
import { type Child, createScratch, startChild } from "../system/child.ts";
import { freePort, LOOPBACK } from "../system/ports.ts";
import { programPath } from "./programs.ts";

export interface Mail {
  /** The Message-ID header, which a message that is sent again keeps. */
  messageId: string;
  id: string;
  from: string;
  to: string[];
  subject: string;
  text: string;
  html: string;
}

export interface Mailpit {
  smtpUrl: string;
  webUrl: string;
  /** Everything received, oldest first. */
  messages(): Promise<Mail[]>;
  clear(): Promise<void>;
  /** Shuts the server down and keeps its mail, for `restart`. */
  halt(): Promise<void>;
  restart(): Promise<void>;
  stop(): Promise<void>;
}

interface StoredMessage {
  MessageID: string;
  ID: string;
  From: { Address: string };
  To: { Address: string }[];
  Subject: string;
  Text: string;
  HTML: string;
}

export async function startMailpit({ onProgress }: { onProgress?: OnProgress } = {}): Promise<Mailpit> {
  const program = await programPath("mailpit", onProgress);
  const scratch = await createScratch("mailpit");
  const smtp = `${LOOPBACK}:${await freePort()}`;
  const web = `${LOOPBACK}:${await freePort()}`;
  const args = [
    ...["--smtp", smtp, "--listen", web, "--database", join(scratch.path, "mail.db")],
    ...["--disable-version-check", "--smtp-disable-rdns"],
  ];

  async function call(path: string, method = "GET"): Promise<Response> {
    const response = await fetch(`http://${web}/api/v1/${path}`, { method });
    if (!response.ok) throw new Error(`Mailpit answered ${response.status} to ${method} ${path}.`);
    return response;
  }

  async function read(id: string): Promise<Mail> {
    const { MessageID, From, To, Subject, Text, HTML } = (await (await call(`message/${id}`)).json()) as StoredMessage;
    return {
      id,
      messageId: MessageID,
      from: From.Address,
      to: To.map(({ Address }) => Address),
      subject: Subject,
      text: Text,
      html: HTML,
    };
  }

  const launch = (): Promise<Child> => startChild(program, args, { cwd: scratch.path, probe: () => call("messages") });
  let child = await launch();

  return {
    smtpUrl: `smtp://${smtp}`,
    webUrl: `http://${web}`,
    async messages(): Promise<Mail[]> {
      const { messages } = (await (await call("messages?limit=500")).json()) as { messages: { ID: string }[] };
      return Promise.all(messages.reverse().map(({ ID }) => read(ID)));
    },
    async clear(): Promise<void> {
      await call("messages", "DELETE");
    },
    halt: () => child.end("SIGKILL"),
    async restart(): Promise<void> {
      await child.end("SIGKILL");
      child = await launch();
    },
    async stop(): Promise<void> {
      await child.end("SIGKILL");
      await scratch.remove();
    },
  };
}

import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";
import { LOOPBACK } from "./ports.ts";

const WRITE = /^(INSERT INTO|UPDATE|DELETE FROM|CREATE SHALLOW CACHE)\b/;
/** A MySQL packet's header and its command byte. */
const STATEMENT_OFFSET = 5;

/** Sits between Cachedeck and a server, to break the network between them. The traffic must not be encrypted. */
export interface Relay {
  /** The server's URL with the relay's port. */
  url: string;
  connections(): number;
  cut(): void;
  /** While hung, connections stay open and nothing passes. */
  hang(hung: boolean): void;
  /** While refusing, every connection is cut as it opens. */
  refuse(refusing: boolean): void;
  /**
   * Lets the server run the nth statement from the next write on, and keeps its answer back. Resolves with that
   * statement. The client then waits until its connection is cut.
   */
  holdAtStatement(nth: number): Promise<string>;
  stop(): Promise<void>;
}

export async function startRelay(serverUrl: string): Promise<Relay> {
  const url = new URL(serverUrl);
  const target = { host: url.hostname, port: Number(url.port) };
  const sockets = new Set<Socket>();
  let hung = false;
  let refusing = false;
  let hold: { left: number; counting: boolean; resolve(statement: string): void } | null = null;

  function cut(): void {
    for (const socket of sockets) socket.destroy();
  }

  const server = createServer({ noDelay: true }, (client) => {
    if (refusing) return void client.destroy();
    const upstream = connect({ ...target, noDelay: true });
    let onAnswer = (bytes: Buffer): void => void client.write(bytes);
    client.on("data", (bytes: Buffer) => {
      if (hold) {
        const statement = bytes.toString("utf8", STATEMENT_OFFSET);
        const { resolve } = hold;
        hold.counting ||= WRITE.test(statement);
        if (hold.counting && --hold.left === 0) {
          hold = null;
          onAnswer = (): void => resolve(statement);
        }
      }
      upstream.write(bytes);
    });
    upstream.on("data", (bytes: Buffer) => onAnswer(bytes));
    for (const socket of [client, upstream]) {
      sockets.add(socket);
      if (hung) socket.pause();
      socket.on("error", () => {});
      socket.on("close", () => {
        sockets.delete(socket);
        client.destroy();
        upstream.destroy();
      });
    }
  }).listen(0, LOOPBACK);
  await once(server, "listening");
  url.port = String((server.address() as AddressInfo).port);

  return {
    url: url.href,
    connections: (): number => sockets.size / 2,
    cut,
    hang(now: boolean): void {
      hung = now;
      for (const socket of sockets) socket[hung ? "pause" : "resume"]();
    },
    refuse(now: boolean): void {
      refusing = now;
      if (refusing) cut();
    },
    holdAtStatement: (nth: number): Promise<string> =>
      new Promise((resolve) => {
        hold = { left: nth, counting: false, resolve };
      }),
    async stop(): Promise<void> {
      cut();
      await server[Symbol.asyncDispose]();
    },
  };
}

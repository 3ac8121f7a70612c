import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";
import { LOOPBACK } from "./ports.ts";

const WRITE = /\b(INSERT INTO|UPDATE|DELETE FROM|CREATE SHALLOW CACHE)\b/;

/** Sits between Cachedeck and a server, to break the network between them. The traffic must not be encrypted. */
export interface Relay {
  /** The server's URL with the relay's port. */
  url: string;
  connections(): number;
  cut(): void;
  /** While hung, connections stay open and nothing passes. */
  hang(hung: boolean): void;
  /** Cuts the connection in place of the answer to the nth statement from the next write on. `null` calls it off. */
  cutAtStatement(nth: number | null): void;
  stop(): Promise<void>;
}

export async function startRelay(serverUrl: string): Promise<Relay> {
  const url = new URL(serverUrl);
  const target = { host: url.hostname, port: Number(url.port) };
  const sockets = new Set<Socket>();
  let hung = false;
  let countdown: number | null = null;
  let counting = false;

  function cut(): void {
    for (const socket of sockets) socket.destroy();
  }

  const server = createServer({ noDelay: true }, (client) => {
    const upstream = connect({ ...target, noDelay: true });
    let doomed = false;
    client.on("data", (bytes) => {
      counting ||= countdown !== null && WRITE.test(bytes.toString("latin1"));
      if (counting && countdown !== null && --countdown === 0) doomed = true;
      upstream.write(bytes);
    });
    upstream.on("data", (bytes) => (doomed ? cut() : client.write(bytes)));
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
    cutAtStatement(nth: number | null): void {
      countdown = nth;
      counting = false;
    },
    async stop(): Promise<void> {
      cut();
      await server[Symbol.asyncDispose]();
    },
  };
}

import { randomInt } from "node:crypto";
import { createServer } from "node:net";

export const LOOPBACK = "127.0.0.1";

// Below the ranges that Linux and macOS hand to outgoing connections, so a stopped server finds its port free again.
const FIRST_PORT = 15_000;
const LAST_PORT = 32_000;

const handedOut = new Set<number>();

export async function freePort(host: string = LOOPBACK): Promise<number> {
  if (!/^127(\.\d{1,3}){3}$/.test(host)) throw new Error(`Lab servers listen on 127.x.x.x only, not on ${host}.`);
  for (;;) {
    const port = randomInt(FIRST_PORT, LAST_PORT);
    if (handedOut.has(port)) continue;
    handedOut.add(port);
    if (await canListen(host, port)) return port;
  }
}

function canListen(host: string, port: number): Promise<boolean> {
  return new Promise((resolve, reject) => {
    const server = createServer();
    server.once("error", (error: NodeJS.ErrnoException) =>
      error.code === "EADDRINUSE" ? resolve(false) : reject(error),
    );
    server.listen(port, host, () => server.close(() => resolve(true)));
  });
}

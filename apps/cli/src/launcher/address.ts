import { once } from "node:events";
import { type AddressInfo, createServer, isIPv6 } from "node:net";

const LOOPBACK_FOR_ANY: Record<string, string> = { "0.0.0.0": "127.0.0.1", "::": "::1" };

/** Proves that the console can listen here. Returns the port, which the system chooses when given 0. */
export async function checkPort(host: string, port: number): Promise<number> {
  await using probe = new AsyncDisposableStack();
  const server = createServer((socket) => socket.destroy()).listen(port, host);
  try {
    await once(server, "listening");
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === "EADDRINUSE") throw new Error(`Port ${port} on ${host} is in use. Choose another with --port.`);
    if (code === "EACCES") throw new Error(`This user may not listen on port ${port}. Choose another with --port.`);
    throw new Error(`Cannot listen on ${host} (${code}). --host must be an address of this machine.`);
  }
  return (probe.use(server).address() as AddressInfo).port;
}

/** Where this machine reaches a console that listens on `host`. */
export function localUrl(host: string, port: number): string {
  const address = LOOPBACK_FOR_ANY[host] ?? host;
  return `http://${isIPv6(address) ? `[${address}]` : address}:${port}`;
}

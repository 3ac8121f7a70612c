import { connect, type Socket } from "node:net";
import type { Address } from "@cachedeck/core/fleet/node";
import { dialFailure, notMysql, silentPort, unreachable } from "./failures.ts";

interface Greeting {
  serverVersion: string;
  offersTls: boolean;
}

const HEADER_BYTES = 4;
const MAX_GREETING_BYTES = 1024;
const PROTOCOL_VERSION = 10;
const ERROR_PACKET = 0xff;
const CLIENT_SSL = 0x800;
/** From the end of the version: its terminator, the connection id, eight bytes of salt and a filler. */
const CAPABILITIES_OFFSET = 14;

/** Connects and looks at the server's greeting, which stays unread on the paused socket for the driver. */
export function dial(address: Address, timeoutMs: number): Promise<Greeting & { socket: Socket }> {
  return new Promise((resolve, reject) => {
    const socket = connect({ host: address.host, port: address.port, noDelay: true, keepAlive: true });
    const fail = (error: Error): void => {
      clearTimeout(timer);
      socket.destroy();
      reject(error);
    };
    const timer = setTimeout(
      () => fail(socket.connecting ? unreachable(address, timeoutMs) : silentPort(address, timeoutMs)),
      timeoutMs,
    );
    let received = Buffer.alloc(0);
    socket.on("error", (error) => fail(dialFailure(address, error)));
    socket.on("end", () => fail(notMysql(address)));
    socket.on("data", (chunk: Buffer) => {
      received = Buffer.concat([received, chunk]);
      const greeting = readGreeting(received);
      if (greeting === "incomplete") return;
      if (greeting === "foreign") return fail(notMysql(address));
      clearTimeout(timer);
      socket.pause().removeAllListeners("data").unshift(received);
      resolve({ socket, ...greeting });
    });
  });
}

function readGreeting(bytes: Buffer): Greeting | "incomplete" | "foreign" {
  if (bytes.length <= HEADER_BYTES) return "incomplete";
  // A greeting's sequence number is 0, so the whole header reads as its length.
  const length = bytes.readUInt32LE(0);
  if (length > MAX_GREETING_BYTES) return "foreign";
  if (bytes.length < HEADER_BYTES + length) return "incomplete";
  // A refusal such as "Too many connections" comes in place of the greeting, and the driver reports it.
  if (bytes[HEADER_BYTES] === ERROR_PACKET) return { serverVersion: "", offersTls: false };
  const versionEnd = bytes.indexOf(0, HEADER_BYTES);
  const capabilitiesAt = versionEnd + CAPABILITIES_OFFSET;
  if (bytes[HEADER_BYTES] !== PROTOCOL_VERSION || versionEnd < 0 || capabilitiesAt + 2 > bytes.length) return "foreign";
  return {
    serverVersion: bytes.toString("utf8", HEADER_BYTES + 1, versionEnd),
    offersTls: (bytes.readUInt16LE(capabilitiesAt) & CLIENT_SSL) !== 0,
  };
}

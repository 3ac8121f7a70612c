import type { Socket } from "node:net";

export const HEADER_BYTES = 4;
export const MAX_PAYLOAD_BYTES = 0xffffff;

export const COMMAND = {
  quit: 0x01,
  useSchema: 0x02,
  query: 0x03,
  ping: 0x0e,
  prepare: 0x16,
  execute: 0x17,
  closeStatement: 0x19,
  resetStatement: 0x1a,
} as const;

/** Yields each packet with its header, and ends when the connection does. */
export async function* readPackets(socket: Socket): AsyncGenerator<Buffer, void> {
  let pending: Buffer = Buffer.alloc(0);
  for await (const chunk of socket) {
    pending = pending.length === 0 ? chunk : Buffer.concat([pending, chunk]);
    while (pending.length >= HEADER_BYTES) {
      const size = HEADER_BYTES + pending.readUIntLE(0, 3);
      if (pending.length < size) break;
      yield pending.subarray(0, size);
      pending = pending.subarray(size);
    }
  }
}

export function frame(payloads: Buffer[], firstSequence: number): Buffer {
  return Buffer.concat(
    payloads.flatMap((payload, index) => [uint(payload.length, 3), uint((firstSequence + index) % 256, 1), payload]),
  );
}

export function uint(value: number, size: number): Buffer {
  const bytes = Buffer.alloc(size);
  bytes.writeUIntLE(value, 0, size);
  return bytes;
}

export function command(code: number, text: string): Buffer {
  return Buffer.concat([uint(code, 1), Buffer.from(text)]);
}

export function lengthCoded(value: number): Buffer {
  if (value < 251) return uint(value, 1);
  return value < 2 ** 16
    ? Buffer.concat([uint(0xfc, 1), uint(value, 2)])
    : Buffer.concat([uint(0xfd, 1), uint(value, 3)]);
}

export function lengthCodedText(text: string): Buffer {
  const bytes = Buffer.from(text);
  return Buffer.concat([lengthCoded(bytes.length), bytes]);
}

/** Reads a payload from front to back. */
export class Cursor {
  readonly #bytes: Buffer;
  #at: number;

  constructor(bytes: Buffer, at = 0) {
    this.#bytes = bytes;
    this.#at = at;
  }

  bytes(size: number): Buffer {
    this.#at += size;
    return this.#bytes.subarray(this.#at - size, this.#at);
  }

  uint(size: number): number {
    return this.bytes(size).readUIntLE(0, size);
  }

  lengthCoded(): number {
    const first = this.uint(1);
    if (first < 251) return first;
    return first === 0xfe ? Number(this.bytes(8).readBigUInt64LE()) : this.uint(first === 0xfc ? 2 : 3);
  }

  /** Text up to a zero byte or the end. */
  text(): string {
    const end = this.#bytes.indexOf(0, this.#at);
    const text = this.bytes(Math.max(0, (end < 0 ? this.#bytes.length : end) - this.#at)).toString();
    this.#at += 1;
    return text;
  }
}

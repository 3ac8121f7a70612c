import { once } from "node:events";
import { connect, type Socket } from "node:net";
import type { Address } from "@cachedeck/core/fleet/node";
import { createConnection, type QueryError } from "mysql2";
import { SqlError, STATUS } from "./answers.ts";
import type { Login } from "./listener.ts";
import { COMMAND, Cursor, frame, HEADER_BYTES, MAX_PAYLOAD_BYTES, readPackets } from "./packets.ts";

/** A backend's answer, untouched, with the little that a proxy needs to know about it. */
export interface Reply {
  bytes: Buffer;
  error: SqlError | null;
  /** `null` when there is no result set. */
  rows: number | null;
  affectedRows: number;
  warnings: number;
  /** `null` when the answer carries no status flags. */
  status: number | null;
}

export class BackendLost extends Error {}

/** A connection to a backend. mysql2 logs in, and from then on packets are passed through as they are. */
export class Link {
  readonly #socket: Socket;
  readonly #packets: AsyncGenerator<Buffer, void>;

  private constructor(socket: Socket) {
    this.#socket = socket;
    this.#packets = readPackets(socket);
  }

  static async open({ host, port }: Address, login: Login): Promise<Link> {
    const socket = connect({ host, port, noDelay: true });
    const driver = createConnection({
      stream: socket,
      user: login.user,
      password: login.password,
      database: login.schema ?? undefined,
      charsetNumber: login.charset,
      multipleStatements: login.multiStatements,
      allowPublicKeyRetrieval: true,
      flags: [
        ...["-SESSION_TRACK", "-CLIENT_QUERY_ATTRIBUTES", "-LOCAL_FILES", "-IGNORE_SPACE"],
        ...(login.foundRows ? [] : ["-FOUND_ROWS"]),
        ...(login.schema ? [] : ["-CONNECT_WITH_DB"]),
      ],
    }).on("error", () => {});
    await once(driver, "connect").catch((error: QueryError) => {
      socket.destroy();
      throw error.sqlState && error.errno
        ? new SqlError(error.errno, error.sqlState, error.message)
        : new BackendLost();
    });
    socket.removeAllListeners("data").pause();
    return new Link(socket);
  }

  /** Sends a command that has no answer. */
  post(payload: Buffer): void {
    this.#socket.write(frame([payload], 0));
  }

  async send(payload: Buffer): Promise<Reply> {
    const received: Buffer[] = [];
    const next = async (): Promise<Buffer> => {
      const { value } = await this.#packets.next().catch(() => ({ value: undefined }));
      if (value === undefined) throw new BackendLost();
      received.push(value);
      const body = value.subarray(HEADER_BYTES);
      if (body.length === MAX_PAYLOAD_BYTES) await next();
      return body;
    };
    const reply: Omit<Reply, "bytes"> = { error: null, rows: null, affectedRows: 0, warnings: 0, status: null };
    this.post(payload);
    if (payload[0] === COMMAND.prepare) await readPrepared(next, reply);
    else {
      do await readResult(next, reply);
      while (reply.error === null && (reply.status ?? 0) & STATUS.moreResults);
    }
    return { ...reply, bytes: Buffer.concat(received) };
  }

  close(): void {
    if (this.#socket.writable) this.post(Buffer.of(COMMAND.quit));
    this.#socket.destroySoon();
  }
}

type Next = () => Promise<Buffer>;

function errorIn(payload: Buffer): SqlError | null {
  if (payload[0] !== 0xff) return null;
  return new SqlError(payload.readUInt16LE(1), payload.toString("utf8", 4, 9), payload.toString("utf8", 9));
}

/** Reads up to and including the next EOF or error packet. */
async function readSection(next: Next): Promise<{ count: number; last: Buffer }> {
  for (let count = 0; ; count++) {
    const last = await next();
    if (last[0] === 0xff || (last[0] === 0xfe && last.length < 9)) return { count, last };
  }
}

async function readResult(next: Next, reply: Omit<Reply, "bytes">): Promise<void> {
  const first = await next();
  reply.error = errorIn(first);
  if (reply.error) return;
  if (first[0] === 0) {
    const cursor = new Cursor(first, 1);
    reply.affectedRows += cursor.lengthCoded();
    cursor.lengthCoded();
    reply.status = cursor.uint(2);
    reply.warnings = cursor.uint(2);
    return;
  }
  await readSection(next);
  const { count, last } = await readSection(next);
  reply.error = errorIn(last);
  if (reply.error) return;
  reply.rows = (reply.rows ?? 0) + count;
  reply.warnings = last.readUInt16LE(1);
  reply.status = last.readUInt16LE(3);
}

async function readPrepared(next: Next, reply: Omit<Reply, "bytes">): Promise<void> {
  const first = await next();
  reply.error = errorIn(first);
  if (reply.error) return;
  if (first.readUInt16LE(7) > 0) await readSection(next);
  if (first.readUInt16LE(5) > 0) await readSection(next);
}

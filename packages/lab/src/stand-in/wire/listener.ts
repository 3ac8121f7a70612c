import { createHash, randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer, type Socket } from "node:net";
import type { Address } from "@cachedeck/core/fleet/node";
import { errorAnswer, okAnswer, SqlError } from "./answers.ts";
import { COMMAND, Cursor, frame, HEADER_BYTES, MAX_PAYLOAD_BYTES, readPackets, uint } from "./packets.ts";

const FLAG = { foundRows: 0x2, withSchema: 0x8, multiStatements: 0x10000, pluginAuth: 0x80000 } as const;
// Protocol 4.1 with prepared statements and several results. Left out: TLS, compression, LOAD DATA LOCAL, and every
// option that changes the layout of packets, so that a backend's answer can be passed on byte for byte.
const CAPABILITIES = 0x000f_a20f;
const AUTH_PLUGIN = "mysql_native_password";
const UTF8MB4 = 45;

export interface Login {
  user: string;
  password: string;
  schema: string | null;
  charset: number;
  foundRows: boolean;
  multiStatements: boolean;
  client: Address;
}

/** One client's connection. Each answer is ready to send; a thrown `SqlError` is sent, and any other error hangs up. */
export interface Conversation {
  query(sql: string, payload: Buffer): Promise<Buffer> | Buffer;
  useSchema(schema: string): Promise<Buffer> | Buffer;
  prepare(sql: string): Promise<Buffer>;
  execute(payload: Buffer): Promise<Buffer>;
  closeStatement(id: number): void;
  close(): void;
}

export interface Face {
  version: string;
  passwordOf(user: string): string | undefined;
  denial(user: string, host: string): string;
  /** A thrown `SqlError` refuses the login. */
  open(login: Login): Conversation;
}

export interface Listener {
  freeze(): void;
  thaw(): void;
  close(): Promise<void>;
}

type Read = () => Promise<Buffer>;

export async function listen({ host, port }: Address, face: Face): Promise<Listener> {
  const sockets = new Set<Socket>();
  let frozen: PromiseWithResolvers<void> | null = null;
  let connections = 0;

  async function serve(socket: Socket): Promise<void> {
    const packets = readPackets(socket);
    const read: Read = async () => {
      const { value } = await packets.next();
      await frozen?.promise;
      if (value === undefined || socket.destroyed) throw new Error("The client has gone.");
      return value;
    };
    await frozen?.promise;
    const conversation = await logIn(socket, read, face, ++connections);
    if (conversation === null) return;
    socket.once("close", () => conversation.close());
    for (;;) {
      const payload = (await read()).subarray(HEADER_BYTES);
      if (payload[0] === COMMAND.quit || payload.length === MAX_PAYLOAD_BYTES) return;
      const answer = await respond(conversation, payload).catch((error: unknown) => {
        if (error instanceof SqlError) return errorAnswer(error);
        throw error;
      });
      if (answer !== null) socket.write(answer);
    }
  }

  const server = createServer({ noDelay: true }, (socket) => {
    sockets.add(socket);
    socket.on("error", () => {}).once("close", () => sockets.delete(socket));
    serve(socket).then(
      () => socket.destroySoon(),
      () => socket.destroy(),
    );
  });
  await once(server.listen(port, host), "listening");

  return {
    freeze(): void {
      frozen ??= Promise.withResolvers();
    },
    thaw(): void {
      frozen?.resolve();
      frozen = null;
    },
    async close(): Promise<void> {
      const closing = [...sockets].map((socket) => new Promise((resolve) => socket.destroy().once("close", resolve)));
      await Promise.all([...closing, new Promise((resolve) => server.close(resolve))]);
    },
  };
}

async function respond(conversation: Conversation, payload: Buffer): Promise<Buffer | null> {
  switch (payload[0]) {
    case COMMAND.query:
      return conversation.query(payload.toString("utf8", 1), payload);
    case COMMAND.useSchema:
      return conversation.useSchema(payload.toString("utf8", 1));
    case COMMAND.prepare:
      return conversation.prepare(payload.toString("utf8", 1));
    case COMMAND.execute:
      return conversation.execute(payload);
    case COMMAND.closeStatement:
      conversation.closeStatement(payload.readUInt32LE(1));
      return null;
    case COMMAND.ping:
    case COMMAND.resetStatement:
      return okAnswer();
    default:
      throw new SqlError(1047, "08S01", "The stand-in does not support this command");
  }
}

async function logIn(socket: Socket, read: Read, face: Face, connectionId: number): Promise<Conversation | null> {
  const salt = Buffer.from(randomBytes(10).toString("hex"));
  socket.write(frame([greeting(face.version, connectionId, salt)], 0));

  const cursor = new Cursor(await read(), HEADER_BYTES);
  const flags = cursor.uint(4);
  const charset = cursor.bytes(28).readUInt8(4);
  const user = cursor.text();
  let proof = cursor.bytes(cursor.uint(1));
  const schema = flags & FLAG.withSchema ? cursor.text() : null;
  let sequence = 2;
  if (flags & FLAG.pluginAuth && cursor.text() !== AUTH_PLUGIN) {
    socket.write(frame([Buffer.concat([uint(0xfe, 1), Buffer.from(`${AUTH_PLUGIN}\0${salt}\0`)])], sequence));
    proof = (await read()).subarray(HEADER_BYTES);
    sequence += 2;
  }

  const client = { host: socket.remoteAddress ?? "", port: socket.remotePort ?? 0 };
  const password = face.passwordOf(user);
  try {
    if (password === undefined || !proof.equals(scramble(password, salt))) {
      throw new SqlError(1045, "28000", face.denial(user, client.host));
    }
    const foundRows = (flags & FLAG.foundRows) !== 0;
    const multiStatements = (flags & FLAG.multiStatements) !== 0;
    const conversation = face.open({ user, password, schema, charset, foundRows, multiStatements, client });
    socket.write(okAnswer(0, sequence));
    return conversation;
  } catch (error) {
    if (!(error instanceof SqlError)) throw error;
    socket.write(errorAnswer(error, sequence));
    return null;
  }
}

function greeting(version: string, connectionId: number, salt: Buffer): Buffer {
  return Buffer.concat([
    uint(10, 1),
    Buffer.from(`${version}\0`),
    uint(connectionId, 4),
    Buffer.from(`${salt.subarray(0, 8)}\0`),
    uint(CAPABILITIES & 0xffff, 2),
    uint(UTF8MB4, 1),
    uint(2, 2),
    uint(CAPABILITIES >>> 16, 2),
    uint(salt.length + 1, 1),
    Buffer.alloc(10),
    Buffer.from(`${salt.subarray(8)}\0${AUTH_PLUGIN}\0`),
  ]);
}

function scramble(password: string, salt: Buffer): Uint8Array {
  const sha1 = (...parts: Buffer[]): Buffer => createHash("sha1").update(Buffer.concat(parts)).digest();
  const hashed = sha1(Buffer.from(password));
  const mask = sha1(salt, sha1(hashed));
  return hashed.map((byte, index) => byte ^ mask.readUInt8(index));
}

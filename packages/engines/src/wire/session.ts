import type { Socket } from "node:net";
import type { TLSSocket } from "node:tls";
import type { NodeTarget, ProblemError } from "@cachedeck/core/fleet/node";
import mysql, { type Connection, type FieldPacket, type QueryError, type ResultSetHeader } from "mysql2";
import { dial } from "./dial.ts";
import {
  answerTooLarge,
  connectionLost,
  loginFailure,
  noAnswer,
  StatementError,
  storable,
  unreadableAnswer,
} from "./failures.ts";
import { certificateFailure, sslOptions } from "./tls.ts";

/** Every value arrives as the server's own text, so 64-bit counters stay exact. */
export type Cell = string | null;
export type Row = Record<string, Cell>;

export interface SessionOptions {
  /** The deadline for connecting, for logging in and for each statement. */
  timeoutMs: number;
  maxAnswerBytes?: number;
  /** Error messages that mean that the session is of no more use, though the server keeps it open. */
  fatalMessages?: RegExp;
}

/**
 * A logged-in connection that speaks the text protocol and sends each statement exactly as given. A statement that
 * the server refuses throws `StatementError` and leaves the session usable. Any other failure closes it.
 */
export interface Session {
  /** The version in the server's greeting. */
  readonly serverVersion: string;
  readonly encrypted: boolean;
  /** Rows by column name. */
  query(sql: string): Promise<Row[]>;
  /** Rows by column position. */
  queryArrays(sql: string): Promise<Cell[][]>;
  /** Returns the number of rows affected. */
  execute(sql: string): Promise<number>;
  close(): Promise<void>;
}

interface Answer {
  columns: string[];
  rows: Cell[][];
  affectedRows: number;
}

/** The parts of mysql2's connection that its types leave out. */
type Driver = Connection & {
  stream: Socket;
  sequenceId: number;
  handlePacket(packet?: Packet): void;
  startTLS(onSecure: (error?: Error) => void): void;
};
type Packet = { sequenceId: number; isError(): boolean };

/** Every column is read as this. The driver would round numbers, and garble ProxySQL's UTF-8, which it labels utf8mb3. */
const AS_TEXT = { columnType: mysql.Types.VAR_STRING, characterSet: mysql.Charsets.UTF8MB4, encoding: "utf8" };

const MAX_ANSWER_BYTES = 128 * 2 ** 20;
/** Short values take far more memory than bytes, so they have a limit of their own. */
const MAX_ANSWER_VALUES = 5_000_000;
/** What a packet counts as, in values. These allow a million rows, and the 4,096 columns that MySQL does. */
const LEAST_ROW_WEIGHT = 5;
const COLUMN_WEIGHT = 1000;

export async function openSession(target: NodeTarget, options: SessionOptions): Promise<Session> {
  const { socket, serverVersion, offersTls } = await dial(target, options.timeoutMs);
  const encrypted = target.tls.mode === "preferred" ? offersTls : target.tls.mode !== "off";
  const session = new DriverSession(target, options, socket, serverVersion, encrypted);
  await session.logIn();
  return session;
}

/** A counter's exact value. A node that sends anything else is marked unhealthy, not believed. */
export function toBigInt(cell: Cell | undefined): bigint {
  if (typeof cell !== "string" || !/^\d{1,20}$/.test(cell)) throw unreadableAnswer();
  return BigInt(cell);
}

/** A level or a time, which may have a fraction. SQL gives NULL for the sum of no rows. */
export function toAmount(cell: Cell | undefined): number {
  const amount = Number(cell ?? 0);
  if (!(amount >= 0 && amount < 2 ** 64)) throw unreadableAnswer();
  return amount;
}

class DriverSession implements Session {
  readonly serverVersion: string;
  readonly encrypted: boolean;
  readonly #target: NodeTarget;
  readonly #timeoutMs: number;
  readonly #maxAnswerBytes: number;
  readonly #fatalMessages: RegExp | undefined;
  readonly #driver: Driver;
  readonly #waiting = new Set<(error: ProblemError) => void>();
  #failure: ProblemError | null = null;
  #answerBytes = 0;
  #answerValues = 0;
  #packetWeight = COLUMN_WEIGHT;
  #loggedIn = false;

  constructor(target: NodeTarget, options: SessionOptions, socket: Socket, serverVersion: string, encrypted: boolean) {
    this.serverVersion = serverVersion;
    this.encrypted = encrypted;
    this.#target = target;
    this.#timeoutMs = options.timeoutMs;
    this.#maxAnswerBytes = options.maxAnswerBytes ?? MAX_ANSWER_BYTES;
    this.#fatalMessages = options.fatalMessages;
    this.#driver = mysql.createConnection({
      stream: socket,
      host: target.serverName ?? target.host,
      port: target.port,
      user: target.user,
      password: target.password,
      database: target.schema ?? undefined,
      ssl: encrypted ? sslOptions(target.tls) : undefined,
      // Readyset drops a client that announces a database and names none.
      flags: ["-LOCAL_FILES", "-MULTI_RESULTS", ...(target.schema === null ? ["-CONNECT_WITH_DB"] : [])],
      connectAttributes: { program_name: "cachedeck" },
      connectTimeout: 0,
      jsonStrings: true,
      rowsAsArray: true,
      trace: false,
    }) as Driver;
    this.#driver.on("error", (error: QueryError) => this.#fail(this.#describe(error)));
    this.#limitAnswers();
    this.#vetPackets();
    this.#checkCertificateBeforeLogin();
    socket.resume();
  }

  async logIn(): Promise<void> {
    await this.#withDeadline<void>((resolve) => this.#driver.once("connect", () => resolve()));
    this.#loggedIn = true;
  }

  async query(sql: string): Promise<Row[]> {
    const { columns, rows } = await this.#send(sql);
    return rows.map((row) => Object.fromEntries(columns.map((name, index) => [name, row[index] ?? null])));
  }

  async queryArrays(sql: string): Promise<Cell[][]> {
    return (await this.#send(sql)).rows;
  }

  async execute(sql: string): Promise<number> {
    return (await this.#send(sql)).affectedRows;
  }

  async close(): Promise<void> {
    // Saying goodbye keeps the server from logging an aborted connection.
    if (this.#failure === null && this.#waiting.size === 0) {
      await this.#withDeadline<void>((resolve) => this.#driver.end(() => resolve())).catch(() => undefined);
    }
    this.#fail(connectionLost(this.#target));
  }

  #send(sql: string): Promise<Answer> {
    return this.#withDeadline<Answer>((resolve, reject) => {
      const answer: Answer = { columns: [], rows: [], affectedRows: 0 };
      // Row by row, so that the driver's buffers are let go as they arrive.
      this.#driver
        .query(sql)
        .on("fields", (fields: FieldPacket[] | undefined) => {
          for (const field of fields ?? []) Object.assign(field, AS_TEXT);
          answer.columns = (fields ?? []).map(({ name }) => name);
          this.#packetWeight = Math.max(answer.columns.length, LEAST_ROW_WEIGHT);
        })
        .on("result", (result: unknown) => {
          if (Array.isArray(result))
            answer.rows.push(result.some(hasNul) ? result.map((cell) => cell && storable(cell)) : result);
          else answer.affectedRows = (result as ResultSetHeader).affectedRows;
        })
        .on("error", (error: QueryError) => {
          if (error.fatal || error.errno === undefined || this.#fatalMessages?.test(error.message))
            this.#fail(this.#describe(error));
          else reject(new StatementError(this.#target, error.errno, error.message));
        })
        .on("end", () => resolve(answer));
    });
  }

  async #withDeadline<T>(start: (resolve: (value: T) => void, reject: (error: Error) => void) => void): Promise<T> {
    if (this.#failure !== null) throw this.#failure;
    const { promise, resolve, reject } = Promise.withResolvers<T>();
    const timer = setTimeout(() => this.#fail(noAnswer(this.#target, this.#timeoutMs)), this.#timeoutMs);
    this.#waiting.add(reject);
    this.#answerBytes = 0;
    this.#answerValues = 0;
    this.#packetWeight = COLUMN_WEIGHT;
    try {
      start(resolve, reject);
      return await promise;
    } finally {
      clearTimeout(timer);
      this.#waiting.delete(reject);
    }
  }

  #describe(error: QueryError): ProblemError {
    return this.#loggedIn ? connectionLost(this.#target) : loginFailure(this.#target, error);
  }

  #fail(failure: ProblemError): void {
    this.#failure ??= failure;
    this.#driver.stream.destroy();
    for (const reject of this.#waiting) reject(this.#failure);
  }

  #limitAnswers(): void {
    this.#driver.stream.on("data", (chunk: Buffer) => {
      this.#answerBytes += chunk.length;
      if (this.#answerBytes > this.#maxAnswerBytes)
        this.#fail(answerTooLarge(this.#target, this.#maxAnswerBytes, "bytes"));
    });
  }

  /** mysql2 takes any number of packets, and answers one that is out of order by printing a warning and reading on. */
  #vetPackets(): void {
    const handlePacket = this.#driver.handlePacket.bind(this.#driver);
    this.#driver.handlePacket = (packet?: Packet): void => {
      if (this.#failure !== null) return;
      // A server that is closing the connection may send its error at any point.
      if (packet?.isError()) this.#driver.sequenceId = packet.sequenceId;
      this.#answerValues += this.#packetWeight;
      if (packet && packet.sequenceId !== this.#driver.sequenceId) this.#fail(unreadableAnswer());
      else if (this.#answerValues <= MAX_ANSWER_VALUES) handlePacket(packet);
      else this.#fail(answerTooLarge(this.#target, MAX_ANSWER_VALUES, "values"));
    };
  }

  /** mysql2 has no option for a pin and checks an IP address against "localhost". It logs in from `onSecure`. */
  #checkCertificateBeforeLogin(): void {
    const startTls = this.#driver.startTLS.bind(this.#driver);
    this.#driver.startTLS = (onSecure: (error?: Error) => void): void => {
      startTls((error) => {
        const failure = certificateFailure(this.#target, this.#driver.stream as TLSSocket, error);
        if (failure === null) onSecure();
        else this.#fail(failure);
      });
      this.#limitAnswers();
    };
  }
}

function hasNul(cell: Cell): boolean {
  return cell?.includes("\0") ?? false;
}

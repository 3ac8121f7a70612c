import type { Address } from "@cachedeck/core/fleet/node";
import { SqlError, STATUS } from "./answers.ts";
import { BackendLost, Link, type Reply } from "./link.ts";
import type { Login } from "./listener.ts";
import { COMMAND, command, HEADER_BYTES, uint } from "./packets.ts";

// In the answer to a prepare.
const ID_AT = HEADER_BYTES + 1;
const COLUMNS_AT = HEADER_BYTES + 5;
const PARAMETERS_AT = HEADER_BYTES + 7;
// In an execute: the command, the statement's id, flags and a repeat count come first.
const NULL_MAP_AT = 10;

export interface Statement {
  id: number;
  sql: string;
  columns: number;
  parameters: number;
  /** Clients send parameter types once, but the backend may not have seen that execute. */
  types: Buffer;
}

/** A statement and the rest of an execute packet, complete enough to be a cache key or to be sent again. */
export interface Execution {
  statement: Statement;
  values: Buffer;
}

interface Backend {
  link: Link;
  settingsApplied: number;
  statementIds: Map<string, number>;
}

/** What one client has on the backends: a connection to each server it has used, all in the same session state. */
export class Upstream {
  schema: string | null;
  #status: number = STATUS.autocommit;
  #lastStatementId = 0;
  #closed = false;
  readonly #login: Login;
  readonly #backends = new Map<string, Backend>();
  readonly #settings: Buffer[] = [];
  readonly #statements = new Map<number, Statement>();

  constructor(login: Login) {
    this.#login = login;
    this.schema = login.schema || null;
  }

  get inTransaction(): boolean {
    return (this.#status & STATUS.inTransaction) !== 0;
  }

  get autocommit(): boolean {
    return (this.#status & STATUS.autocommit) !== 0;
  }

  query(server: Address, payload: Buffer): Promise<Reply> {
    return this.#on(server, async (backend) => {
      const reply = await this.#send(backend, payload);
      const opening = payload.toString("utf8", 1, 100);
      const schema = /^\s*USE\s+`?([^`;\s]+)/i.exec(opening)?.[1];
      if (reply.error === null && (schema !== undefined || /^\s*SET\s/i.test(opening))) {
        this.schema = schema ?? this.schema;
        backend.settingsApplied = this.#settings.push(payload);
      }
      return reply;
    });
  }

  useSchema(server: Address, schema: string): Promise<Reply> {
    return this.query(server, command(COMMAND.query, `USE \`${schema.replaceAll("`", "``")}\``));
  }

  /** The statement is `null` when the backend refused it. Otherwise the reply carries the statement's id. */
  prepare(server: Address, sql: string): Promise<{ reply: Reply; statement: Statement | null }> {
    return this.#on(server, async (backend) => {
      const reply = await this.#prepare(backend, sql);
      if (reply.error) return { reply, statement: null };
      const statement = {
        id: ++this.#lastStatementId,
        sql,
        columns: reply.bytes.readUInt16LE(COLUMNS_AT),
        parameters: reply.bytes.readUInt16LE(PARAMETERS_AT),
        types: Buffer.alloc(0),
      };
      this.#statements.set(statement.id, statement);
      reply.bytes.writeUInt32LE(statement.id, ID_AT);
      return { reply, statement };
    });
  }

  readExecution(payload: Buffer): Execution {
    const statement = this.#statements.get(payload.readUInt32LE(1));
    if (!statement) throw new SqlError(1243, "HY000", "Unknown prepared statement handler");
    if (statement.parameters === 0) return { statement, values: Buffer.alloc(0) };
    const flagAt = NULL_MAP_AT + Math.ceil(statement.parameters / 8);
    const valuesAt = flagAt + 1 + (payload[flagAt] ? 2 * statement.parameters : 0);
    if (payload[flagAt]) statement.types = Buffer.from(payload.subarray(flagAt + 1, valuesAt));
    const values = [payload.subarray(NULL_MAP_AT, flagAt), uint(1, 1), statement.types, payload.subarray(valuesAt)];
    return { statement, values: Buffer.concat(values) };
  }

  execute(server: Address, { statement, values }: Execution): Promise<Reply> {
    return this.#on(server, async (backend) => {
      if (!backend.statementIds.has(statement.sql)) {
        const reply = await this.#prepare(backend, statement.sql);
        if (reply.error) return reply;
      }
      const id = backend.statementIds.get(statement.sql) as number;
      return this.#send(
        backend,
        Buffer.concat([uint(COMMAND.execute, 1), uint(id, 4), uint(0, 1), uint(1, 4), values]),
      );
    });
  }

  closeStatement(id: number): void {
    const statement = this.#statements.get(id);
    this.#statements.delete(id);
    if (statement) for (const backend of this.#backends.values()) unprepare(backend, statement.sql);
  }

  close(): void {
    this.#closed = true;
    for (const { link } of this.#backends.values()) link.close();
    this.#backends.clear();
  }

  async #prepare(backend: Backend, sql: string): Promise<Reply> {
    unprepare(backend, sql);
    const reply = await backend.link.send(command(COMMAND.prepare, sql));
    if (reply.error === null) backend.statementIds.set(sql, reply.bytes.readUInt32LE(ID_AT));
    return reply;
  }

  async #send({ link }: Backend, payload: Buffer): Promise<Reply> {
    const reply = await link.send(payload);
    this.#status = reply.status ?? this.#status;
    return reply;
  }

  async #on<T>(server: Address, work: (backend: Backend) => Promise<T>): Promise<T> {
    const key = `${server.host}:${server.port}`;
    const backend = this.#backends.get(key) ?? {
      link: await Link.open(server, this.#login),
      settingsApplied: 0,
      statementIds: new Map(),
    };
    this.#backends.set(key, backend);
    try {
      if (this.#closed) throw new BackendLost();
      for (const setting of this.#settings.slice(backend.settingsApplied)) await backend.link.send(setting);
      backend.settingsApplied = this.#settings.length;
      return await work(backend);
    } catch (error) {
      this.#backends.delete(key);
      backend.link.close();
      this.#status &= ~STATUS.inTransaction;
      throw error;
    }
  }
}

function unprepare({ link, statementIds }: Backend, sql: string): void {
  const id = statementIds.get(sql);
  if (id !== undefined) link.post(Buffer.concat([uint(COMMAND.closeStatement, 1), uint(id, 4)]));
  statementIds.delete(sql);
}

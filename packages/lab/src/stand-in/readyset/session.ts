import { okAnswer } from "../wire/answers.ts";
import { BackendLost, type Reply } from "../wire/link.ts";
import type { Conversation, Login } from "../wire/listener.ts";
import { COMMAND, command } from "../wire/packets.ts";
import { Upstream } from "../wire/upstream.ts";
import type { ShallowCache } from "./caches.ts";
import { type Context, describeServerError, readysetError, runCommand } from "./commands.ts";
import { unquote } from "./grammar.ts";
import { type QueryRecord, type ReadysetNode, recordOf } from "./node.ts";
import { type Shape, shapeOf } from "./shape.ts";
import { queryVirtualSchema } from "./virtual-schema.ts";

const VIRTUAL_SCHEMA = "readyset";
const SKIP_HINT = /\/\*rs\+\s*SKIP\s+CACHE\s*\*\//i;
/** Each of these switches caching off for the rest of the connection. */
const UNSUPPORTED_SET = /^\s*SET\s+(@\w|NAMES\b.*\bCOLLATE\b|.*\bsql_mode\b|.*\btime_zone\s*=(?!\s*'(\+00:00|UTC)'))/is;

type Send = (upstream: Upstream) => Promise<Reply>;

export class ReadysetSession implements Conversation, Context {
  readonly node: ReadysetNode;
  readonly login: Login;
  readonly upstream: Upstream;
  lastDestination = "unknown";
  /** Whether a statement uses a cache is settled when it is prepared. */
  readonly #statements = new Map<number, { shape: Shape | null; cached: boolean }>();
  /** Readyset accepts a login and then hangs up when it cannot open the client's schema on the backend. */
  readonly #connected: Promise<boolean>;
  #inVirtualSchema = false;
  #cachingOff = false;
  #wrote = false;

  constructor(node: ReadysetNode, login: Login) {
    this.node = node;
    this.login = login;
    this.upstream = new Upstream(login);
    node.clients.add(login);
    this.#connected = this.upstream.query(node.backend, command(COMMAND.ping, "")).then(
      () => login.schema !== "",
      () => false,
    );
  }

  async query(sql: string, payload: Buffer): Promise<Buffer> {
    await this.#requireBackend();
    const schema = /^\s*USE\s+(.+?)[\s;]*$/i.exec(sql)?.[1];
    if (schema !== undefined) return this.useSchema(unquote(schema));
    if (this.#inVirtualSchema || /^\s*SELECT\b.*\bFROM\s+`?readyset`?\./is.test(sql))
      return queryVirtualSchema(this.node, sql);
    const answer = await runCommand(this, sql);
    if (answer !== null) return answer;

    const shape = shapeOf(sql, this.upstream.schema);
    const cache = shape && !SKIP_HINT.test(sql) ? this.node.caches.byId.get(shape.id) : undefined;
    this.#cachingOff ||= UNSUPPORTED_SET.test(sql);
    const key = `text ${shape?.key}`;
    return this.#run(sql, shape, cache, key, (upstream) => upstream.query(this.node.backend, payload));
  }

  async useSchema(schema: string): Promise<Buffer> {
    await this.#requireBackend();
    this.#inVirtualSchema = schema === VIRTUAL_SCHEMA;
    return this.#inVirtualSchema ? okAnswer() : (await this.upstream.useSchema(this.node.backend, schema)).bytes;
  }

  async prepare(sql: string): Promise<Buffer> {
    await this.#requireBackend();
    const { reply, statement } = await this.upstream.prepare(this.node.backend, sql);
    const shape = shapeOf(sql, this.upstream.schema);
    if (statement) this.#statements.set(statement.id, { shape, cached: this.node.caches.byId.has(shape?.id ?? "") });
    return reply.bytes;
  }

  async execute(payload: Buffer): Promise<Buffer> {
    this.lastDestination = "unknown";
    const execution = this.upstream.readExecution(payload);
    const { id, sql } = execution.statement;
    const { shape = null, cached = false } = this.#statements.get(id) ?? {};
    const cache = shape && cached ? this.node.caches.byId.get(shape.id) : undefined;
    if (cached && cache === undefined)
      throw readysetError("Existing caches do not satisfy the given query parameters.");
    const key = `binary ${shape?.key} ${execution.values.toString("latin1")}`;
    return this.#run(sql, shape, cache, key, (upstream) => upstream.execute(this.node.backend, execution));
  }

  closeStatement(id: number): void {
    this.#statements.delete(id);
    this.upstream.closeStatement(id);
  }

  close(): void {
    this.node.clients.delete(this.login);
    this.upstream.close();
  }

  async #requireBackend(): Promise<void> {
    if (!(await this.#connected)) throw new BackendLost();
  }

  async #run(
    sql: string,
    shape: Shape | null,
    found: ShallowCache | undefined,
    key: string,
    send: Send,
  ): Promise<Buffer> {
    const startedAtMs = performance.now();
    const record = shape && recordOf(this.node, shape);
    const cache = found && this.#mayUse(found) ? found : undefined;
    if (record && cache) {
      const hit = cache.get(key);
      if (hit) {
        record.hits += 1;
        record.cached.add(startedAtMs);
        this.lastDestination = "readyset_shallow";
        if (hit.stale) void this.#refresh(record, cache, key, send);
        return hit.bytes;
      }
      record.misses += 1;
    }

    const { bytes, error } = await send(this.upstream);
    this.lastDestination = "upstream";
    this.#wrote = this.upstream.inTransaction && (this.#wrote || /^\s*(INSERT|UPDATE|DELETE|REPLACE)\b/i.test(sql));
    if (record) {
      record.upstream.add(startedAtMs);
      if (!found) record.support = error === null ? "yes" : `unsupported: ${describeServerError(error)}`;
    }
    if (error === null) cache?.set(key, bytes);
    return bytes;
  }

  #mayUse({ definition: { policy } }: ShallowCache): boolean {
    if (policy.transactions === "always") return true;
    if (this.#cachingOff || !this.upstream.autocommit) return false;
    return !this.upstream.inTransaction || (policy.transactions === "until write" && !this.#wrote);
  }

  async #refresh(record: QueryRecord, cache: ShallowCache, key: string, send: Send): Promise<void> {
    const upstream = new Upstream({ ...this.login, ...this.node.account, schema: this.upstream.schema });
    record.refreshes += 1;
    const reply = await send(upstream).catch(() => null);
    upstream.close();
    if (reply?.error === null) cache.set(key, reply.bytes);
  }
}

import { rowsAnswer, SqlError } from "../wire/answers.ts";
import { BackendLost, type Reply } from "../wire/link.ts";
import type { Conversation, Face, Login } from "../wire/listener.ts";
import { COMMAND, command } from "../wire/packets.ts";
import { Upstream } from "../wire/upstream.ts";
import type { Configuration, Server, User } from "./configuration.ts";
import { type Digest, digestOf } from "./digest.ts";
import type { QueryCache } from "./query-cache.ts";
import type { Decision } from "./rules.ts";
import type { Outcome, PreparedRow, Statistics } from "./statistics.ts";

const HIT_HOSTGROUP = -1;
const ANSWERED_HERE = { timeUs: 0, rowsSent: 0, rowsAffected: 0 };

export interface ProxyState {
  config: Configuration;
  cache: QueryCache;
  stats: Statistics;
  clientPort: number;
}

interface Plan extends Decision {
  hostgroup: number;
  schema: string;
  /** Of the text after any rewrite, although rules see the digest from before it. */
  digest: Digest | null;
}

export function denial(user: string, host: string): string {
  return `ProxySQL Error: Access denied for user '${user}'@'${host}' (using password: YES)`;
}

export function clientFace(proxy: ProxyState): Face {
  return {
    version: proxy.config.variable("mysql-server_version"),
    passwordOf: (user) => proxy.config.users.get(user)?.password,
    denial,
    open: (login) => new ClientSession(proxy, login),
  };
}

class ClientSession implements Conversation {
  readonly #proxy: ProxyState;
  readonly #login: Login;
  readonly #user: User;
  readonly #upstream: Upstream;
  readonly #servers = new Map<number, Server>();
  readonly #prepared = new Map<number, PreparedRow>();
  #transactionHostgroup: number | null = null;

  constructor(proxy: ProxyState, login: Login) {
    this.#proxy = proxy;
    this.#login = login;
    this.#user = proxy.config.users.get(login.user) as User;
    this.#upstream = new Upstream({ ...login, schema: login.schema || this.#user.default_schema });
    proxy.stats.counters.Client_Connections_created += 1;
    proxy.stats.counters.Client_Connections_connected += 1;
  }

  async query(sql: string, payload: Buffer): Promise<Buffer> {
    if (sql === "select @@version_comment limit 1") return rowsAnswer(["@@version_comment"], [["(ProxySQL)"]]);
    const { config, cache } = this.#proxy;
    const plan = this.#plan(sql);
    const sent = plan.sql === sql ? payload : command(COMMAND.query, plan.sql);
    const forward = (): Promise<Reply> => this.#forward(plan, (server) => this.#upstream.query(server, sent));
    if (plan.ttlMs === 0) return (await forward()).bytes;

    const key = `${this.#login.user}\0${plan.schema}\0${sent.toString("latin1")}`;
    const hit = cache.get(key, plan.ttlMs, Number(config.variable("mysql-query_cache_soft_ttl_pct")));
    if (hit) {
      this.#record(plan, { hostgroup: this.#transactionHostgroup ?? HIT_HOSTGROUP, ...ANSWERED_HERE });
      return hit;
    }
    const { bytes, error, rows, warnings } = await forward();
    const storable =
      error === null &&
      rows !== null &&
      !plan.neverStore &&
      (warnings === 0 || config.variable("mysql-query_cache_handle_warnings") === "1") &&
      bytes.length < Number(config.variable("mysql-threshold_resultset_size"));
    if (storable) cache.set(key, bytes, plan.ttlMs);
    return bytes;
  }

  async useSchema(schema: string): Promise<Buffer> {
    const hostgroup = this.#transactionHostgroup ?? this.#user.default_hostgroup;
    return (await this.#onServer(hostgroup, (server) => this.#upstream.useSchema(server, schema))).bytes;
  }

  async prepare(sql: string): Promise<Buffer> {
    const { stats } = this.#proxy;
    stats.counters.Com_frontend_stmt_prepare += 1;
    const plan = this.#plan(sql);
    const { bytes } = await this.#forward(plan, async (server) => {
      const { reply, statement } = await this.#upstream.prepare(server, plan.sql);
      const caller = { schemaname: plan.schema, username: this.#login.user };
      if (statement) this.#prepared.set(statement.id, stats.recordPrepared(caller, statement));
      return reply;
    });
    return bytes;
  }

  async execute(payload: Buffer): Promise<Buffer> {
    this.#proxy.stats.counters.Com_frontend_stmt_execute += 1;
    const execution = this.#upstream.readExecution(payload);
    const plan = this.#plan(execution.statement.sql);
    return (await this.#forward(plan, (server) => this.#upstream.execute(server, execution))).bytes;
  }

  closeStatement(id: number): void {
    this.#proxy.stats.counters.Com_frontend_stmt_close += 1;
    const row = this.#prepared.get(id);
    if (row) row.ref_count_client -= 1;
    this.#prepared.delete(id);
    this.#upstream.closeStatement(id);
  }

  close(): void {
    this.#proxy.stats.counters.Client_Connections_connected -= 1;
    for (const row of this.#prepared.values()) row.ref_count_client -= 1;
    this.#upstream.close();
  }

  #plan(sql: string): Plan {
    const { config, stats, clientPort } = this.#proxy;
    const schema = this.#upstream.schema ?? config.variable("mysql-default_schema");
    const hostgroup = this.#user.default_hostgroup;
    if (this.#user.fast_forward)
      return { sql, schema, hostgroup, digest: null, ttlMs: 0, neverStore: false, error: null };

    stats.counters.Questions += 1;
    const settings = config.digestSettings();
    const digest = settings && digestOf(sql, settings);
    const { user, client } = this.#login;
    const decision = config.rules.decide({ sql, digest, user, schema, clientHost: client.host, proxyPort: clientPort });
    const plan = {
      ...decision,
      schema,
      hostgroup: this.#transactionHostgroup ?? decision.hostgroup ?? hostgroup,
      digest: decision.sql === sql ? digest : settings && digestOf(decision.sql, settings),
    };
    if (plan.error === null) return plan;
    this.#record(plan, { hostgroup, ...ANSWERED_HERE });
    throw new SqlError(1148, "42000", plan.error);
  }

  async #forward(plan: Plan, send: (server: Server) => Promise<Reply>): Promise<Reply> {
    const startedAtMs = performance.now();
    let reply: Reply | undefined;
    try {
      reply = await this.#onServer(plan.hostgroup, send);
      return reply;
    } finally {
      // ProxySQL holds `SET autocommit=0` back from reads, so only another kind of statement pins the session.
      if (!this.#upstream.inTransaction || !this.#user.transaction_persistent) this.#transactionHostgroup = null;
      else if (reply?.rows === null) this.#transactionHostgroup = plan.hostgroup;
      this.#record(plan, {
        hostgroup: plan.hostgroup,
        timeUs: Math.round((performance.now() - startedAtMs) * 1000),
        rowsSent: reply?.rows ?? 0,
        rowsAffected: reply?.affectedRows ?? 0,
      });
    }
  }

  async #onServer(hostgroup: number, send: (server: Server) => Promise<Reply>): Promise<Reply> {
    const { config } = this.#proxy;
    const usable = config.servers.filter((each) => each.hostgroup === hostgroup && !each.status.startsWith("OFFLINE"));
    const online = usable.filter(({ status }) => status === "ONLINE");
    const candidates = online.length > 0 ? online : usable;
    const server =
      candidates.find((each) => each === this.#servers.get(hostgroup)) ??
      candidates[Math.floor(Math.random() * candidates.length)];
    if (server !== undefined) {
      this.#servers.set(hostgroup, server);
      try {
        const reply = await send(server);
        server.queries += 1;
        config.setStatus(server, "ONLINE");
        return reply;
      } catch (error) {
        if (!(error instanceof BackendLost)) throw error;
        server.errors += 1;
        config.setStatus(server, "SHUNNED");
      }
    }
    throw new SqlError(9001, "HY000", `Max connect timeout reached while reaching hostgroup ${hostgroup}`);
  }

  #record({ digest, schema }: Plan, outcome: Outcome): void {
    if (digest === null) return;
    const { config, stats } = this.#proxy;
    const tracked = config.variable("mysql-query_digests_track_hostname") === "true";
    const { user, client } = this.#login;
    stats.record({ schemaname: schema, username: user, client_address: tracked ? client.host : "" }, digest, outcome);
  }
}

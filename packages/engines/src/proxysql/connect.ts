import { randomUUID } from "node:crypto";
import type { CacheInspection, EntryTraits } from "@cachedeck/core/advisor/sample";
import type { CacheRule, ChangeResult, ObservedRule, RuleChange } from "@cachedeck/core/caches/rule";
import { type NodeProfile, type NodeTarget, type Problem, ProblemError } from "@cachedeck/core/fleet/node";
import type { Poll, ProxyDelta } from "@cachedeck/core/fleet/poll";
import type { ApplyOptions, ConnectOptions, ProxyConnection } from "../engine.ts";
import { OBSERVE_ONLY } from "../observe-only.ts";
import { formatAddress } from "../wire/failures.ts";
import { openSession, type Session } from "../wire/session.ts";
import { Peers } from "./cluster.ts";
import type { Baseline } from "./poll/baseline.ts";
import { UPTIME_SQL } from "./poll/globals.ts";
import { pollProxy } from "./poll/poll.ts";
import { readAdminProfile, readStatsProfile, STATS_ACCOUNT } from "./profile.ts";
import { PURGE } from "./purge.ts";
import { RuleBatch } from "./rules/apply.ts";
import { listRules } from "./rules/list.ts";
import { inspectCache } from "./rules/walk.ts";
import { changeSetting } from "./settings.ts";
import { readOnlyBlock, readVariables, STORE_WARNINGS, type Variables } from "./variables.ts";

const FLUSH = "PROXYSQL FLUSH QUERY CACHE";
const ADMIN_PORT_FIX =
  "Use ProxySQL's admin port, usually 6032 (6033 is for applications), with an account from admin-admin_credentials.";

export async function connectProxysql(target: NodeTarget, options: ConnectOptions): Promise<ProxyConnection> {
  const session = await openSession({ ...target, schema: null }, options).catch((error: unknown) => {
    if (!(error instanceof ProblemError) || error.problem.code !== "access-denied") throw error;
    // The client port refuses an admin account in the same words as a wrong password.
    throw new ProblemError({ ...error.problem, fix: `Check both. ${ADMIN_PORT_FIX}` }, { cause: error });
  });
  try {
    // Both of the ports name themselves only to this spelling.
    const identity = await readValue(session, "select @@version_comment limit 1");
    if (!identity.includes("ProxySQL Admin")) throw new ProblemError(notAdminPort(target, identity));
    const statsOnly = (await readValue(session, "SELECT DATABASE()")) === "stats";
    if (statsOnly && !options.observeOnly) throw new ProblemError(STATS_ACCOUNT);
    const version = await readValue(session, "SELECT @@version");
    const startedAtMs = Date.now() - Number(await readValue(session, UPTIME_SQL)) * 1000;
    const variables = statsOnly ? {} : await readVariables(session);
    return new ProxysqlConnection(session, target, options, { version, startedAtMs, statsOnly, variables });
  } catch (error) {
    await session.close();
    throw error;
  }
}

async function readValue(session: Session, sql: string): Promise<string> {
  return (await session.queryArrays(sql))[0]?.[0] ?? "";
}

function notAdminPort(target: NodeTarget, identity: string): Problem {
  const where = formatAddress(target);
  return identity.includes("ProxySQL")
    ? { code: "client-port", message: `${where} is ProxySQL's port for applications.`, fix: ADMIN_PORT_FIX }
    : { code: "wrong-engine", message: `${where} is not ProxySQL.`, fix: `Choose its real engine. ${ADMIN_PORT_FIX}` };
}

/** A session ends with the server's process, so its version and start time hold for the whole connection. */
interface Server {
  version: string;
  startedAtMs: number;
  statsOnly: boolean;
  /** As last read. */
  variables: Variables;
}

class ProxysqlConnection implements ProxyConnection {
  readonly role = "proxy";
  readonly #id = randomUUID();
  readonly #session: Session;
  readonly #options: ConnectOptions;
  readonly #server: Server;
  readonly #peers: Peers;

  constructor(session: Session, target: NodeTarget, options: ConnectOptions, server: Server) {
    this.#session = session;
    this.#options = options;
    this.#server = server;
    this.#peers = new Peers({ ...target, schema: null }, options.timeoutMs);
  }

  get entryTraits(): EntryTraits {
    return { keyHoldsComments: true, dropsWarnings: this.#server.variables[STORE_WARNINGS] !== "1", purge: PURGE };
  }

  async readProfile(): Promise<NodeProfile> {
    const { version, startedAtMs, statsOnly } = this.#server;
    if (statsOnly) return { ...(await readStatsProfile(this.#session)), version, startedAtMs };
    this.#server.variables = await readVariables(this.#session);
    const profile = await readAdminProfile(this.#session, this.#server.variables);
    return {
      ...profile,
      version,
      startedAtMs,
      writeBlock: this.#options.observeOnly ? OBSERVE_ONLY : profile.writeBlock,
    };
  }

  poll(baseline: unknown, keep: ReadonlySet<string>): Promise<Poll<ProxyDelta>> {
    const reader = { id: this.#id, session: this.#session, variables: this.#server.variables };
    return pollProxy(reader, baseline as Baseline | null, keep);
  }

  async listRules(): Promise<ObservedRule[]> {
    // A statistics account never sees a rule, which its profile's limits say.
    return this.#server.statsOnly ? [] : listRules(this.#session, this.#options.installationId);
  }

  async apply(changes: RuleChange[], options: ApplyOptions = {}): Promise<ChangeResult> {
    if (this.#options.observeOnly) return { statements: [], failures: [], blocked: { ...OBSERVE_ONLY, edits: [] } };
    this.#peers.targets = options.peerTargets;
    return new RuleBatch(this.#session, this.#peers, this.#options.installationId, options).apply(changes);
  }

  async inspect(rule: CacheRule): Promise<CacheInspection | null> {
    return this.#server.statsOnly ? null : inspectCache(this.#session, this.#options.installationId, rule);
  }

  async changeSetting(name: string, value: string): Promise<string[]> {
    await this.#requireWritable();
    return changeSetting(this.#session, this.#peers, name, value);
  }

  async flush(): Promise<string[]> {
    await this.#requireWritable();
    await this.#session.execute(FLUSH);
    return [FLUSH];
  }

  async close(): Promise<void> {
    await Promise.all([this.#session.close(), this.#peers.close()]);
  }

  async #requireWritable(): Promise<void> {
    const block = this.#options.observeOnly ? OBSERVE_ONLY : readOnlyBlock(await readVariables(this.#session));
    if (block) throw new ProblemError(block);
  }
}

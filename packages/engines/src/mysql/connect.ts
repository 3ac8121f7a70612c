import { randomUUID } from "node:crypto";
import type { StatementSample } from "@cachedeck/core/advisor/sample";
import { type NodeProfile, type NodeTarget, ProblemError } from "@cachedeck/core/fleet/node";
import type { BackendPoll } from "@cachedeck/core/fleet/poll";
import type { BackendConnection, ConnectOptions } from "../engine.ts";
import { OBSERVE_ONLY } from "../observe-only.ts";
import { openSession, type Session } from "../wire/session.ts";
import { MONITORING_SCHEMA } from "./digests.ts";
import { type Instruments, missingMeasurements, readInstruments, switchOn } from "./instruments.ts";
import { listLimits } from "./limits.ts";
import { type Baseline, isDigestTableFull, pollBackend } from "./poll.ts";
import {
  changeQueryCache,
  type QueryCache,
  queryCacheSettings,
  readQueryCache,
  resetQueryCache,
} from "./query-cache.ts";
import { type Replication, readReplication } from "./replication.ts";
import { Sampler } from "./sampler.ts";
import { identifyServer, missingGrant, type Server } from "./server.ts";
import { TransactionWatch } from "./transactions.ts";

/** How often to try again for a measurement that the account was not allowed to switch on. */
const SWITCH_ON_INTERVAL_MS = 60_000;
const SHARED_STATE_MS = 1000;

type Use = "poll" | "profile";

/** What can be changed on a running server. */
interface State {
  instruments: Instruments;
  queryCache: QueryCache | null;
  replication: Replication;
}

export async function connectMysql(target: NodeTarget, options: ConnectOptions): Promise<BackendConnection> {
  const session = await openSession({ ...target, schema: MONITORING_SCHEMA }, options).catch((error: unknown) => {
    throw error instanceof ProblemError && error.problem.code === "unknown-schema" ? missingGrant(target) : error;
  });
  try {
    const server = await identifyServer(session, target);
    // A zone with daylight saving would repeat an hour of LAST_SEEN, and a server-wide row limit would hide rows.
    await session.execute("SET time_zone = '+00:00', sql_select_limit = 18446744073709551615, autocommit = 1");
    return new MysqlConnection(session, server, options);
  } catch (error) {
    await session.close();
    throw error;
  }
}

class MysqlConnection implements BackendConnection {
  readonly role = "backend";
  readonly #session: Session;
  readonly #server: Server;
  readonly #options: ConnectOptions;
  readonly #connectionId = randomUUID();
  readonly #transactions = new TransactionWatch();
  readonly #sampler: Sampler;
  #last: { state: State; readAtMs: number; unusedBy: Use | null } | undefined;
  #switchedOnAtMs = -Infinity;
  #digestTableFull = false;

  constructor(session: Session, server: Server, options: ConnectOptions) {
    this.#session = session;
    this.#server = server;
    this.#options = options;
    this.#sampler = new Sampler(session, server);
  }

  async readProfile(): Promise<NodeProfile> {
    const server = this.#server;
    const { instruments, queryCache, replication } = await this.#stateFor("profile");
    const queryCacheOn = queryCache?.on === true;
    return {
      product: server.product,
      version: server.version,
      startedAtMs: server.startedAtMs,
      clientPorts: [server.port],
      traits: null,
      writeBlock: null,
      hazard: null,
      limits: listLimits(server, {
        instruments,
        queryCacheOn,
        replicationVisible: replication.visible,
        digestTableFull: this.#digestTableFull,
      }),
      routes: [],
      peers: [],
      settings: queryCache === null ? [] : queryCacheSettings(queryCache),
      flushable: queryCacheOn,
      replication: replication.status,
    };
  }

  async poll(baseline: unknown): Promise<BackendPoll> {
    const session = this.#session;
    const server = this.#server;
    const { instruments, queryCache, replication } = await this.#stateFor("poll");
    const context = { session, server, connectionId: this.#connectionId, instruments, queryCache };
    const poll = await pollBackend(context, baseline as Baseline | null);
    this.#digestTableFull = isDigestTableFull(poll.baseline);

    const { lagS } = replication;
    return {
      ...poll,
      gauges: lagS === undefined ? poll.gauges : { ...poll.gauges, replicaLagS: lagS },
      inTransaction: await this.#transactions.read(session, instruments, poll.gauges.connections ?? 0),
    };
  }

  async sample(salt: Uint8Array): Promise<StatementSample | null> {
    const { sampling, cpu } = this.#last?.state.instruments ?? (await this.#keepMeasuring());
    const sample = this.#options.enableSampling && sampling ? await this.#sampler.read(salt, cpu) : null;
    if (sample) this.#transactions.notice(sample);
    return sample;
  }

  async changeSetting(name: string, value: string): Promise<string[]> {
    this.#requireWritableQueryCache();
    this.#last = undefined;
    return await changeQueryCache(this.#session, name, value);
  }

  async flush(): Promise<string[]> {
    this.#requireWritableQueryCache();
    return await resetQueryCache(this.#session);
  }

  close(): Promise<void> {
    return this.#session.close();
  }

  /** A poll and a profile usually come together, and then one reading serves both. */
  async #stateFor(use: Use): Promise<State> {
    const last = this.#last;
    if (last?.unusedBy === use && performance.now() - last.readAtMs < SHARED_STATE_MS) {
      last.unusedBy = null;
      return last.state;
    }
    const state = {
      instruments: await this.#keepMeasuring(),
      queryCache: await readQueryCache(this.#session, this.#server),
      replication: await readReplication(this.#session, this.#server),
    };
    this.#last = { state, readAtMs: performance.now(), unusedBy: use === "poll" ? "profile" : "poll" };
    return state;
  }

  async #keepMeasuring(): Promise<Instruments> {
    const instruments = await readInstruments(this.#session, this.#server);
    const missing = missingMeasurements(this.#server, instruments, this.#options);
    if (missing.length === 0 || performance.now() - this.#switchedOnAtMs < SWITCH_ON_INTERVAL_MS) return instruments;
    this.#switchedOnAtMs = performance.now();
    await switchOn(this.#session, missing);
    return await readInstruments(this.#session, this.#server);
  }

  #requireWritableQueryCache(): void {
    if (this.#options.observeOnly) throw new ProblemError(OBSERVE_ONLY);
    if (!this.#server.hasQueryCache) {
      throw new ProblemError({
        code: "no-query-cache",
        message: `${this.#server.product} ${this.#server.version} has no query cache.`,
        fix: "Cache its queries in ProxySQL or Readyset.",
      });
    }
  }
}

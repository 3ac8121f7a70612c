import { randomUUID } from "node:crypto";
import type { EngineName, NodeTarget } from "@cachedeck/core/fleet/node";
import { quote } from "../proxysql/quote.ts";
import type { Session } from "../wire/session.ts";
import { readSettled } from "./settle.ts";

/** One statement on its way through a proxy's cache. */
export interface CachedPath {
  sql: string;
  /** Called after each run, outside its timing. */
  afterRun(): Promise<void>;
  /** The hits so far, waiting briefly for `expected`. */
  hits(expected: number): Promise<number>;
}

export interface PathSetting {
  statement: string;
  timeLimitMs: number;
  user: string;
  client: Session;
  /** Logs in with the node's own account. */
  openAdmin(): Promise<Session>;
}

export interface TrialProxy {
  /** It serves a trial only from a cache that exists already. Otherwise it stores an entry of the trial's own. */
  needsCache: boolean;
  clientPort(node: Pick<NodeTarget, "port">, listening: readonly number[]): number;
  open(setting: PathSetting): Promise<CachedPath>;
}

const proxysql: TrialProxy = {
  needsCache: false,
  clientPort: (node, [port = node.port]) => port,
  async open({ statement, timeLimitMs, user, openAdmin }: PathSetting): Promise<CachedPath> {
    const admin = await openAdmin();
    const hitsSql = `SELECT SUM(count_star) FROM stats_mysql_query_digest WHERE hostgroup = -1 AND username = ${quote(user)}`;
    const total = async (): Promise<number> => Number((await admin.queryArrays(hitsSql))[0]?.[0] ?? 0);
    const before = await total();
    return {
      // The comment is part of the cache key, so the entry belongs to this trial alone.
      sql: `/* cache_ttl=${timeLimitMs};query_timeout=${timeLimitMs};cachedeck_trial=${randomUUID()} */ ${statement}`,
      afterRun: async () => {},
      hits: (expected) =>
        readSettled(
          async () => (await total()) - before,
          (hits) => hits >= expected,
        ),
    };
  },
};

const readyset: TrialProxy = {
  needsCache: true,
  clientPort: ({ port }) => port,
  async open({ statement, client }: PathSetting): Promise<CachedPath> {
    let hits = 0;
    return {
      sql: statement,
      async afterRun(): Promise<void> {
        const [[destination] = []] = await client.queryArrays("EXPLAIN LAST STATEMENT");
        if (/^readyset(?!_then_upstream)/.test(destination ?? "")) hits += 1;
      },
      hits: async () => hits,
    };
  },
};

export const TRIAL_PROXIES: Partial<Record<EngineName, TrialProxy>> = { proxysql, readyset };

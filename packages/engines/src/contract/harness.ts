import { deserialize, serialize } from "node:v8";
import type { CacheRule, ChangeResult, ObservedRule, RuleChange } from "@cachedeck/core/caches/rule";
import type { NodeTarget } from "@cachedeck/core/fleet/node";
import type { Poll, ProxyDelta, VariantText } from "@cachedeck/core/fleet/poll";
import { parseNodeUrl } from "@cachedeck/core/fleet/url";
import { type MysqlOptions, type MysqlServer, startMysql } from "@cachedeck/lab/servers/mysql";
import { waitFor } from "@cachedeck/lab/system/wait";
import type { ConnectOptions, ProxyConnection } from "../engine.ts";

export const OPTIONS: ConnectOptions = {
  installationId: "test-installation",
  observeOnly: false,
  enableCpuTiming: false,
  enableSampling: false,
  timeoutMs: 30_000,
};

export function targetOf(url: string): NodeTarget {
  return { ...parseNodeUrl(url), tls: { mode: "off" } };
}

/** A MySQL server whose `shop.items` has ten rows, each with a `qty` of ten times its `id`. */
export async function startItems(options?: MysqlOptions): Promise<MysqlServer> {
  const mysql = await startMysql(options);
  const rows = Array.from({ length: 10 }, (_, index) => `(${index + 1}, ${(index + 1) * 10}, 'item')`);
  await mysql.query("CREATE TABLE items (id INT PRIMARY KEY, qty INT, name TEXT)", `INSERT INTO items VALUES ${rows}`);
  return mysql;
}

/** A lookup that the `label` makes a query of its own. */
export function lookup(label: string, id: number | "?" = 1): string {
  return `SELECT qty AS ${label} FROM items WHERE id = ${id}`;
}

export function ruleFor({ digest, schema, account, text }: VariantText, rest: Partial<CacheRule> = {}): CacheRule {
  return { digest, schema, account, text, cacheId: 1, kind: "ttl", ttlMs: 60_000, refreshMs: null, ...rest };
}

/** Applies changes that are expected to go through. */
export async function mustApply(connection: ProxyConnection, ...changes: RuleChange[]): Promise<ChangeResult> {
  const result = await connection.apply(changes);
  if (result.blocked || result.failures.length > 0) throw new Error(JSON.stringify(result, null, 2));
  return result;
}

export async function ruleOn(connection: ProxyConnection, digest: string): Promise<ObservedRule> {
  const rule = (await connection.listRules()).find((candidate) => candidate.digest === digest);
  if (!rule) throw new Error(`No rule covers ${digest}.`);
  return rule;
}

type Tally = Pick<ProxyDelta, "hits" | "misses" | "bypasses" | "doubtful">;

/** Polls as the control service does, storing the baseline in between, and adds up what it is told. */
export class Collector {
  connection: ProxyConnection;
  readonly deltas: ProxyDelta[] = [];
  readonly texts: VariantText[] = [];
  readonly keep = new Set<string>();
  baseline: unknown = null;

  constructor(connection: ProxyConnection) {
    this.connection = connection;
  }

  async poll(): Promise<Poll<ProxyDelta>> {
    const poll = await this.connection.poll(this.baseline, this.keep);
    this.baseline = deserialize(serialize(poll.baseline));
    for (const delta of poll.deltas) this.deltas.push(delta);
    for (const text of poll.texts) this.texts.push(text);
    return poll;
  }

  /** Polls until a variant whose text holds `label` as a word is reported. */
  variant(label: string, schema = "shop"): Promise<VariantText> {
    const matches = (text: VariantText): boolean => text.schema === schema && text.text.split(/\W/).includes(label);
    return waitFor(`the query ${label}`, () => this.poll().then(() => this.texts.findLast(matches)), {
      timeoutMs: 20_000,
    });
  }

  /** Polls once more, and sums everything reported for `digest`. */
  async tally(digest: string): Promise<Tally> {
    await this.poll();
    const own = this.deltas.filter((delta) => delta.digest === digest);
    const sum = (field: keyof Tally): number => own.reduce((total, delta) => total + delta[field], 0);
    return { hits: sum("hits"), misses: sum("misses"), bypasses: sum("bypasses"), doubtful: sum("doubtful") };
  }
}

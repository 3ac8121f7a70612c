import type { SqliteRow } from "../sqlite.ts";
import { type Digest, formatDigest } from "./digest.ts";

interface RuleRow {
  rule_id: number;
  username: string | null;
  schemaname: string | null;
  flagIN: number;
  client_addr: string | null;
  proxy_port: number | null;
  digest: string | null;
  match_digest: string | null;
  match_pattern: string | null;
  negate_match_pattern: number;
  re_modifiers: string;
  flagOUT: number | null;
  replace_pattern: string | null;
  destination_hostgroup: number | null;
  cache_ttl: number | null;
  cache_empty_result: number | null;
  error_msg: string | null;
  apply: number;
}

export interface Request {
  sql: string;
  /** `null` while digests are switched off. */
  digest: Digest | null;
  user: string;
  schema: string;
  clientHost: string;
  proxyPort: number;
}

export interface Decision {
  sql: string;
  hostgroup: number | null;
  ttlMs: number;
  /** `cache_empty_result=0`, which in 2.7 keeps every result out of the cache. */
  neverStore: boolean;
  error: string | null;
}

/** The row as a LOAD leaves it in the runtime table, or nothing where the real proxy loses it. */
export function toRuntimeRule(row: SqliteRow): SqliteRow[] {
  const ttlMs = row.cache_ttl === null ? null : Number.parseInt(String(row.cache_ttl), 10) | 0;
  if (row.active !== 1 || (ttlMs !== null && ttlMs <= 0)) return [];
  const digest = BigInt(/^(0x[\da-f]{1,16}|\d+)/i.exec(String(row.digest))?.[0] ?? 0);
  const modifiers = ["CASELESS", "GLOBAL"].filter((word) => String(row.re_modifiers).toUpperCase().includes(word));
  return [
    {
      ...row,
      rule_id: Number(row.rule_id) | 0,
      digest: digest === 0n ? null : formatDigest(digest),
      re_modifiers: modifiers.join(","),
      cache_ttl: ttlMs,
    },
  ];
}

function compile(pattern: string | null, modifiers: string): RegExp | null {
  if (pattern === null) return null;
  const [, inline = "", body] = /^(?:\(\?([ism]+)\))?(.*)$/s.exec(pattern) as RegExpExecArray;
  const flags = new Set([
    ...inline,
    modifiers.includes("CASELESS") ? "i" : "",
    modifiers.includes("GLOBAL") ? "g" : "",
  ]);
  try {
    return new RegExp(body as string, [...flags].join(""));
  } catch {
    return /(?!)/;
  }
}

class Rule {
  readonly row: RuleRow;
  readonly pattern: RegExp | null;
  readonly #digestPattern: RegExp | null;
  hits = 0;

  constructor(row: RuleRow) {
    this.row = row;
    this.pattern = compile(row.match_pattern, row.re_modifiers);
    this.#digestPattern = compile(row.match_digest, row.re_modifiers);
  }

  matches({ digest, user, schema, clientHost, proxyPort }: Request, sql: string): boolean {
    const { row } = this;
    const passes = (pattern: RegExp | null, text: string): boolean =>
      pattern === null || text.search(pattern) >= 0 !== (row.negate_match_pattern === 1);
    return (
      (!row.username || row.username === user) &&
      (!row.schemaname || row.schemaname === schema) &&
      (!row.client_addr || row.client_addr.replace(/%$/, (_, at: number) => clientHost.slice(at)) === clientHost) &&
      (row.proxy_port === null || row.proxy_port === proxyPort) &&
      (digest === null ||
        ((row.digest === null || row.digest === digest.id) && passes(this.#digestPattern, digest.text))) &&
      passes(this.pattern, sql)
    );
  }
}

export class RuleSet {
  readonly rules: Rule[];
  readonly #fastRoutes: SqliteRow[];

  constructor(rows: SqliteRow[], fastRoutes: SqliteRow[]) {
    this.rules = rows.map((row) => new Rule(row as unknown as RuleRow));
    this.#fastRoutes = fastRoutes;
  }

  decide(request: Request): Decision {
    const decision: Decision = { sql: request.sql, hostgroup: null, ttlMs: 0, neverStore: false, error: null };
    let flag = 0;
    let last: RuleRow | undefined;
    for (const rule of this.rules) {
      const { row, pattern } = rule;
      last = row;
      if (row.flagIN !== flag || !rule.matches(request, decision.sql)) continue;
      rule.hits += 1;
      flag = row.flagOUT ?? flag;
      decision.hostgroup = row.destination_hostgroup ?? decision.hostgroup;
      decision.ttlMs = row.cache_ttl ?? decision.ttlMs;
      decision.error = row.error_msg ?? decision.error;
      if (row.cache_empty_result !== null) decision.neverStore = row.cache_empty_result === 0;
      if (pattern && row.replace_pattern !== null) {
        decision.sql = decision.sql.replace(pattern, row.replace_pattern.replace(/\\(\d)/g, "$$$1"));
      }
      if (row.apply === 1) break;
    }

    // The last rule looked at switches fast routing off, whether or not it matched.
    if (last?.apply !== 1) {
      const route = this.#fastRoutes.find(
        ({ username, schemaname, flagIN }) =>
          username === request.user && schemaname === request.schema && flagIN === flag,
      );
      if (route) decision.hostgroup = Number(route.destination_hostgroup);
    }
    const hinted = /\bcache_ttl=(\d+)/.exec(/\/\*.*?\*\//s.exec(request.sql)?.[0] ?? "")?.[1];
    if (hinted !== undefined) decision.ttlMs = Number(hinted);
    return decision;
  }
}

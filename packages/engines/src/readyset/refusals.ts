import type { CacheRule, CacheTraits } from "@cachedeck/core/caches/rule";
import { ProblemError } from "@cachedeck/core/fleet/node";
import { analyseStatement } from "@cachedeck/core/safety/statement";
import { DAY_MS } from "@cachedeck/core/time/units";
import type { Features, Status } from "./server.ts";

const YEAR_MS = 365 * DAY_MS;

/** One change turned down. The batch goes on. */
export class Refusal extends ProblemError {
  constructor(code: string, message: string, fix: string) {
    super({ code, message, fix });
  }
}

export function traitsOf({ shallow, modern }: Features, { replicates }: Status): CacheTraits {
  return {
    kinds: [...(shallow ? (["ttl"] as const) : []), ...(replicates ? (["deep"] as const) : [])],
    minTtlMs: modern ? 1 : 1000,
    maxTtlMs: YEAR_MS,
    refreshes: shallow,
    cachesPrepared: true,
    cachesInTransactions: false,
    // A session that sets a time zone bypasses the cache.
    ignoresSessionSettings: false,
    sharesAcrossAccounts: true,
    retires: shallow,
    flushScope: "cache",
  };
}

/** Throws unless `rule` may be written, whatever the node's other caches are. Returns its schema. */
export function checkRule(rule: CacheRule, traits: CacheTraits): string {
  if (!/^q_[0-9a-f]{1,16}$/.test(rule.digest) || !Number.isSafeInteger(rule.cacheId) || rule.cacheId < 0) {
    throw new Refusal("bad-digest", "That is not a Readyset query id.", "Choose the query from this node's traffic.");
  }
  if (!rule.schema) {
    const fix = "Connect with an account that can use the application's schema.";
    throw new Refusal("unknown-schema", "The query's default schema is not known.", fix);
  }
  if (!traits.kinds.includes(rule.kind)) {
    throw rule.kind === "deep"
      ? new Refusal(
          "no-deep-caches",
          "This node does not replicate.",
          "Use a TTL cache, or start it with --cache-mode deep-then-shallow.",
        )
      : new Refusal("no-ttl-caches", "This release has deep caches only.", "Use a deep cache, or upgrade Readyset.");
  }
  if (rule.kind === "ttl") checkDurations(rule, traits);
  const { reasons, selfJoin } = analyseStatement(rule.text, { truncated: false, schema: rule.schema });
  const unsafe = reasons.find((reason) => reason.verdict === "unsafe");
  if (unsafe) throw new Refusal(unsafe.code, unsafe.message, "Leave this statement uncached.");
  if (selfJoin && rule.kind === "deep") {
    throw new Refusal("self-join", "Deep caches of self-joins have given wrong answers.", "Use a TTL cache.");
  }
  return rule.schema;
}

function checkDurations({ ttlMs, refreshMs }: CacheRule, { minTtlMs, maxTtlMs }: CacheTraits): void {
  const fits = (ms: number, maxMs: number): boolean => ms > 0 && ms <= maxMs && ms % minTtlMs === 0;
  if (fits(ttlMs, maxTtlMs) && (refreshMs === null || fits(refreshMs, ttlMs - 1))) return;
  throw new Refusal(
    "bad-ttl",
    `This node takes whole ${minTtlMs === 1 ? "milliseconds" : "seconds"} up to a year, and a refresh shorter than the TTL.`,
    "Choose durations in that range.",
  );
}

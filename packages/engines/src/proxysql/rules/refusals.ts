import type { CacheRule, CacheTraits } from "@cachedeck/core/caches/rule";
import type { Problem } from "@cachedeck/core/fleet/node";
import { analyseStatement } from "@cachedeck/core/safety/statement";
import { isDigest } from "../quote.ts";
import { digestHazard, maxDigestBytes, type Variables } from "../variables.ts";
import { markOf } from "./mark.ts";
import type { RuleRow, RuleTable } from "./row.ts";

export const TRAITS: CacheTraits = {
  kinds: ["ttl"],
  minTtlMs: 1,
  maxTtlMs: 2 ** 31 - 1,
  refreshes: false,
  cachesPrepared: false,
  cachesInTransactions: true,
  ignoresSessionSettings: true,
  sharesAcrossAccounts: false,
  retires: false,
  flushScope: "node",
};

/** Why `rule` may not be written, whatever the proxy's other rules are. */
export function refuseRule(rule: CacheRule, variables: Variables): Problem | null {
  const fix = "Choose the query from this proxy's own traffic.";
  if (!isDigest(rule.digest)) return { code: "bad-digest", message: "That is not a ProxySQL digest.", fix };
  if (!rule.account || !rule.schema || `${rule.account}${rule.schema}${rule.text}`.includes("\0")) {
    return { code: "bad-variant", message: "A rule needs one account, one schema and a statement.", fix };
  }
  if (rule.kind !== "ttl" || !Number.isInteger(rule.ttlMs) || rule.ttlMs < 1 || rule.ttlMs > TRAITS.maxTtlMs) {
    return {
      code: "bad-ttl",
      message: "ProxySQL caches for a whole number of milliseconds, up to 24.8 days.",
      fix: "Choose a TTL in that range.",
    };
  }
  const truncated = Buffer.byteLength(rule.text) >= maxDigestBytes(variables);
  const { reasons } = analyseStatement(rule.text, { truncated, schema: rule.schema });
  const unsafe = reasons.find((reason) => reason.verdict === "unsafe");
  if (unsafe) return { code: unsafe.code, message: unsafe.message, fix: "Leave this statement uncached." };
  return digestHazard(variables);
}

/** Our rules come first, and the last rule to set a TTL wins, so a longer one further on would break our promise. */
export function refuseOverruled(rule: CacheRule, memory: RuleTable, installationId: string): Problem | null {
  for (const row of memory.values()) {
    if (Number(row.cache_ttl) <= rule.ttlMs || markOf(row, installationId) !== null || !covers(row, rule)) continue;
    return {
      code: "overruled",
      message: `Rule ${row.rule_id} already caches this query, and its longer TTL of ${row.cache_ttl} ms would win.`,
      fix: "Adopt that rule, or narrow or remove it on the proxy.",
    };
  }
  return null;
}

export function covers(row: RuleRow, rule: CacheRule): boolean {
  const patterns = [row.match_digest, row.match_pattern].filter((pattern) => pattern !== null);
  return (
    row.active === "1" &&
    (row.username || rule.account) === rule.account &&
    (row.schemaname || rule.schema) === rule.schema &&
    (row.digest ?? rule.digest) === rule.digest &&
    (row.digest !== null || patterns.every((pattern) => mayMatch(row, pattern, rule.text)))
  );
}

function mayMatch(row: RuleRow, pattern: string, text: string): boolean {
  try {
    const flags = row.re_modifiers?.includes("CASELESS") ? "i" : "";
    return new RegExp(pattern, flags).test(text) !== (row.negate_match_pattern === "1");
  } catch {
    // PCRE syntax that JavaScript lacks.
    return true;
  }
}

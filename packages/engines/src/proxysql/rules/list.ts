import type { ObservedRule } from "@cachedeck/core/caches/rule";
import type { Session } from "../../wire/session.ts";
import { describeTampering, markOf } from "./mark.ts";
import { type Column, otherColumns, type RuleRow } from "./row.ts";
import { readRuntime } from "./snapshot.ts";

const PLAIN_CACHE_COLUMNS: readonly Column[] = [
  "rule_id",
  "active",
  "username",
  "schemaname",
  "digest",
  "re_modifiers",
  "cache_ttl",
  "apply",
  "comment",
];

export async function listRules(session: Session, installationId: string): Promise<ObservedRule[]> {
  const { rules, hasFastRouting } = await readRuntime(session);
  const rows = [...rules.values()];
  return rows.flatMap((row): ObservedRule[] => {
    const mark = markOf(row, installationId);
    if (mark === null && row.cache_ttl === null) return [];
    return [
      {
        ref: row.rule_id,
        cacheId: mark?.cache ?? null,
        digest: row.digest,
        schema: row.schemaname || null,
        account: row.username || null,
        text: mark === null ? patternOf(row) : null,
        kind: "ttl",
        ttlMs: Number(row.cache_ttl),
        refreshMs: null,
        status: "live",
        tampered: mark === null ? null : describeTampering(row, installationId),
        adoptable: isAdoptable(row, rows, hasFastRouting),
      },
    ];
  });
}

/** `match_pattern` is matched against raw statements, so it can spell out their values. */
function patternOf(row: RuleRow): string | null {
  if (row.match_digest !== null || row.digest !== null) return row.match_digest;
  return row.match_pattern?.replaceAll(/'[^']*(?:'|$)|"[^"]*(?:"|$)|(?<![\w{,])\d+/g, "?") ?? null;
}

function isPlainCache(row: RuleRow): boolean {
  return row.digest !== null && row.cache_ttl !== null && otherColumns(row, PLAIN_CACHE_COLUMNS).length === 0;
}

/**
 * Whether taking `row` out of the list leaves every query's route as it is. `apply=1` hides the later rules from its
 * own queries, and on the last rule it turns fast routing off for all of them.
 */
export function isAdoptable(row: RuleRow, rules: RuleRow[], fastRouting: boolean): boolean {
  if (!isPlainCache(row)) return false;
  const later = rules.filter((other) => Number(other.rule_id) > Number(row.rule_id));
  if (row.apply === "1")
    return !fastRouting && later.every((other) => other.digest !== null && other.digest !== row.digest);
  const [previous] = rules.filter((other) => other !== row).sort((a, b) => Number(b.rule_id) - Number(a.rule_id));
  return !fastRouting || later.length > 0 || previous?.apply !== "1";
}

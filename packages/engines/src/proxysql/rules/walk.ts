import type { CacheInspection } from "@cachedeck/core/advisor/sample";
import type { CacheRule } from "@cachedeck/core/caches/rule";
import { formatDuration } from "@cachedeck/core/time/duration";
import type { Session } from "../../wire/session.ts";
import { readVariables, SIZE_LIMIT, STORE_WARNINGS } from "../variables.ts";
import { markOf } from "./mark.ts";
import { covers } from "./refusals.ts";
import type { RuleRow } from "./row.ts";
import { readRuntime } from "./snapshot.ts";

type Override = CacheInspection["override"];

/** Patterns and messages are left out: they can spell out an application's values. */
function describe(row: RuleRow, ours: boolean): string {
  const effects = [
    row.replace_pattern !== null && "rewrites the statement",
    row.cache_ttl !== null && `sets the TTL to ${formatDuration(Number(row.cache_ttl))}`,
    row.cache_empty_result === "0" && "sets cache_empty_result=0",
    (row.error_msg !== null || row.OK_msg !== null) && "answers it with a message",
    row.destination_hostgroup !== null && `routes to hostgroup ${row.destination_hostgroup}`,
    row.flagOUT !== null && `jumps to chain ${row.flagOUT}`,
    row.next_query_flagIN !== null && `moves the connection to chain ${row.next_query_flagIN}`,
    row.apply === "1" && "ends the walk",
  ].filter((effect) => effect !== false);
  return `rule ${row.rule_id}${ours ? " (ours)" : ""} ${effects.join(" and ") || "matches"}`;
}

function matchingRules(rows: readonly RuleRow[], rule: CacheRule): RuleRow[] {
  const met: RuleRow[] = [];
  let chain = "0";
  for (const row of rows) {
    if (row.flagIN !== chain || !covers(row, rule)) continue;
    met.push(row);
    if (row.apply === "1") break;
    chain = row.flagOUT ?? chain;
  }
  return met;
}

function overrideIn(met: readonly RuleRow[], ours: RuleRow): Override {
  const diverter = met.find((row) => row.apply === "1" || (row.flagOUT ?? "0") !== "0");
  if (!met.includes(ours) && diverter) {
    const cause = `Rule ${diverter.rule_id} comes first and ${diverter.apply === "1" ? "ends the walk" : "jumps to another chain"}, so ours is never reached.`;
    return { cause, fix: `Give it a rule_id above ${ours.rule_id}.` };
  }
  const narrow = "Narrow that rule so that it leaves this query out.";
  const answerer = met.find((row) => row.error_msg !== null || row.OK_msg !== null);
  if (answerer) return { cause: `Rule ${answerer.rule_id} answers the query itself.`, fix: narrow };
  const timer = met.findLast((row) => row.cache_ttl !== null);
  if (timer && Number(timer.cache_ttl) < Number(ours.cache_ttl)) {
    return { cause: `Rule ${timer.rule_id} comes later, so its shorter TTL wins.`, fix: narrow };
  }
  const emptier = met.findLast((row) => row.cache_empty_result !== null);
  if (emptier?.cache_empty_result !== "0") return null;
  const cause = `Rule ${emptier.rule_id} sets cache_empty_result=0, which keeps empty results out of the cache, and in ProxySQL 2 all the others too.`;
  return { cause, fix: narrow };
}

/**
 * Walks the rules for one variant as the proxy would. `matches` has each rule's count since the last LOAD, which shows
 * what the digest cannot: the statistics list a statement as rewritten, while rules see it as it was sent.
 */
function walkRules(
  rows: readonly RuleRow[],
  matches: ReadonlyMap<string, number>,
  ours: RuleRow,
  rule: CacheRule,
): Pick<CacheInspection, "walk" | "override"> {
  const met = matchingRules(rows, rule);
  const walk = met.map((row) => describe(row, row === ours));
  const override = overrideIn(met, ours);
  if (override || matches.get(ours.rule_id) !== 0) return { walk, override };
  const unconditional = { digest: null, match_digest: null, match_pattern: null };
  const suspects = rows.filter(
    (row) => (matches.get(row.rule_id) ?? 0) > 0 && covers({ ...row, ...unconditional }, rule),
  );
  const rewriters = suspects.filter((row) => row.replace_pattern !== null);
  const movers = suspects.filter((row) => (row.next_query_flagIN ?? "0") !== "0");
  if (rewriters.length + movers.length === 0) return { walk, override: null };
  const steps = [...rewriters, ...movers].map((row) => `${describe(row, false)} (${matches.get(row.rule_id)} matches)`);
  return {
    walk: [`rule ${ours.rule_id} (ours) has matched nothing`, ...steps],
    override:
      rewriters.length > 0
        ? {
            cause: "A rule rewrites statements into this query, and ours is tested against the text as it was sent.",
            fix: "Have the application send the rewritten text, or set cache_ttl on the rewriting rule.",
          }
        : {
            cause: "A rule moves connections to another chain, and ours is in chain 0.",
            fix: "Narrow that rule, or set cache_ttl on a rule in that chain.",
          },
  };
}

export async function inspectCache(
  session: Session,
  installationId: string,
  rule: CacheRule,
): Promise<CacheInspection> {
  const { rules } = await readRuntime(session);
  const rows = [...rules.values()].sort((a, b) => Number(a.rule_id) - Number(b.rule_id));
  const counts = await session.queryArrays("SELECT rule_id,hits FROM stats_mysql_query_rules");
  const variables = await readVariables(session);
  const ours = rows.find((row) => markOf(row, installationId)?.cache === rule.cacheId && covers(row, rule));
  const matches = new Map(counts.map(([id, hits]) => [id ?? "", Number(hits)]));
  return {
    ...(ours ? walkRules(rows, matches, ours, rule) : { walk: [], override: null }),
    sizeLimit: { bytes: Number(variables[SIZE_LIMIT]), fix: `Or raise ${SIZE_LIMIT}.` },
    warningFix: variables[STORE_WARNINGS] === "1" ? null : `Or set ${STORE_WARNINGS} to 1.`,
  };
}

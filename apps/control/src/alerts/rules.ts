import type { Judgement } from "@cachedeck/core/alerts/alert";
import { type CacheWatch, NEW_CACHE_WATCH } from "@cachedeck/core/alerts/cache-watch";
import { judgeRule, NEW_RULE_WATCH, nextRuleWatch, type RuleWatch, warmUpMs } from "@cachedeck/core/alerts/rule-watch";
import { figuresOf, idleFor } from "@cachedeck/core/history/figures";
import { floorTo } from "@cachedeck/core/history/tiers";
import { MINUTE_MS } from "@cachedeck/core/time/units";
import { findRules } from "@cachedeck/db/alerts/stored";
import { readQueryMeasures } from "@cachedeck/db/history/counts";
import type { Store } from "@cachedeck/db/store";
import type { Facts } from "./facts.ts";
import { watchKey } from "./hit-ratio.ts";

export interface RuleMemory {
  /** The end of the last minute that has been read. */
  readToMs: number;
  watches: Record<string, RuleWatch>;
}

/** Users' rules see each whole minute once, as the history has it. Editing a rule or its cache starts it afresh. */
export async function watchRules(
  { prisma, pool }: Store,
  facts: Facts,
  previous: RuleMemory,
  cacheWatches: Record<string, CacheWatch>,
  nowMs: number,
): Promise<{ memory: RuleMemory; judgements: Map<string, Judgement> }> {
  const { clusterId } = facts;
  const rules = await findRules(prisma, { enabled: true, OR: [{ clusterId }, { clusterId: null }] });
  const pairs = facts.watched.flatMap((cache) =>
    rules.filter(({ queryId }) => queryId === null || queryId === cache.queryId).map((rule) => ({ cache, rule })),
  );
  const toMs = floorTo(nowMs, MINUTE_MS);
  const fromMs = toMs - MINUTE_MS;
  const queryIds = [...new Set(pairs.map(({ cache }) => cache.queryId))];
  const isDue = toMs > previous.readToMs && queryIds.length > 0;
  const minute = isDue ? await readQueryMeasures(pool, { clusterId, queryIds, fromMs, toMs }) : null;

  const watches: RuleMemory["watches"] = {};
  const judgements = new Map<string, Judgement>();
  for (const { cache, rule } of pairs) {
    const changedMs = cache.changedAt.getTime();
    const key = ["rule", rule.id, rule.metric, rule.threshold, rule.forMs, cache.queryId, changedMs].join(":");
    let watch = previous.watches[key] ?? NEW_RULE_WATCH;
    if (minute && fromMs >= changedMs + warmUpMs(cache.ttlMs)) {
      const figures = figuresOf(minute.queries.get(cache.queryId) ?? idleFor(minute.polledMs));
      watch = nextRuleWatch(watch, rule, { ...figures, atMs: toMs, spanMs: MINUTE_MS });
    }
    watches[key] = watch;
    judgements.set(key, judgeRule(watch, rule, cache, cacheWatches[watchKey(cache)] ?? NEW_CACHE_WATCH));
  }
  return { memory: { readToMs: toMs, watches }, judgements };
}

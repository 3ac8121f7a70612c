import { type AilingNode, diagnoseMisses } from "@cachedeck/core/advisor/diagnosis/diagnose";
import { type Pulse, sumBeats } from "@cachedeck/core/advisor/diagnosis/pulse";
import type { Finding } from "@cachedeck/core/caches/cache";
import { coverageOfSpec, rulesOf } from "@cachedeck/core/caches/request";
import type { CacheRule } from "@cachedeck/core/caches/rule";
import type { SampleBatch } from "@cachedeck/core/history/sample";
import { readAcceptedByAccount, specOf } from "@cachedeck/db/caches/stored";
import type { ClusterContext, Round } from "../cluster/task.ts";
import type { FleetNode } from "../fleet/node.ts";
import type { LiveCache } from "./live-cache.ts";
import { entryTraitsOf, inspect } from "./proxies.ts";
import type { SampleBook } from "./sample-book.ts";
import { EVIDENCE_POLLS, type Watch } from "./watch.ts";

/** For a slow query, samples are taken from further back, until there are this many. */
const ENOUGH_SAMPLED = 50;
const SETTLED_POLLS = 3;

/** Gathers the evidence on why a cache that gets calls misses them. */
export class MissExaminer {
  readonly #context: ClusterContext;
  readonly #book: SampleBook;
  /** Cut down to the cached queries. */
  #batches: SampleBatch[] = [];
  #wantsEvidence = false;

  constructor(context: ClusterContext, book: SampleBook) {
    this.#context = context;
    this.#book = book;
  }

  /** In the last round it looked into the misses of some cache. */
  get wantsEvidence(): boolean {
    return this.#wantsEvidence;
  }

  observe({ atMs, batches }: Round, isCached: (queryId: number) => boolean): void {
    const slim = batches.map((batch) => ({
      ...batch,
      queries: batch.queries.flatMap((each) => (isCached(each.queryId) ? [{ ...each, histogram: null }] : [])),
      placements: [],
    }));
    const oldestMs = atMs - EVIDENCE_POLLS * this.#context.pollIntervalMs;
    this.#batches = [...this.#batches, ...slim].filter(({ toMs }) => toMs > oldestMs);
    this.#wantsEvidence = false;
  }

  async explain(
    cache: LiveCache,
    { pulses }: Watch,
    holders: readonly FleetNode[],
    nowMs: number,
    alertedSinceMs: number | undefined,
  ): Promise<Finding[]> {
    const { store, pollIntervalMs } = this.#context;
    const { queryId, ttlMs, engine } = cache;
    const oldestMs = nowMs - EVIDENCE_POLLS * pollIntervalMs;
    const busy = holders.flatMap((node) => {
      const pulse = pulses.get(node.id);
      return pulse && (pulse.recent.at(-1)?.toMs ?? 0) > oldestMs ? [{ node, ...pulse }] : [];
    });
    const troubled = busy.filter(({ trouble }) => trouble);
    // An alert can be about a drop too slight to show on any one node.
    const ailing = troubled.length === 0 && alertedSinceMs !== undefined ? busy : troubled;
    const profile = ailing[0]?.node.profile;
    const entryTraits = await entryTraitsOf(ailing.map(({ node }) => node));
    if (!profile?.traits || !entryTraits) return [];
    this.#wantsEvidence = true;

    const sinceMs = Math.min(...ailing.map(({ trouble }) => trouble?.sinceMs ?? alertedSinceMs ?? nowMs));
    const batches = this.#batches.filter(({ toMs }) => toMs > sinceMs);
    const samples = batches.flatMap(({ queries }) => queries.filter((sample) => sample.queryId === queryId));
    const total = (field: "calls" | "hits" | "bypasses" | "executions" | "rowsSent"): number =>
      samples.reduce((sum, sample) => sum + sample[field], 0);
    const fromMs = Math.min(nowMs - pollIntervalMs, ...batches.map((batch) => batch.fromMs));
    const enoughSinceMs = this.#book.samplingOf(queryId, sinceMs).executions.at(-ENOUGH_SAMPLED)?.atMs ?? sinceMs;
    // Over less than a TTL, keys that come back in time for a hit would look new.
    const lastTtlFromMs = Math.max(sinceMs, nowMs - ttlMs);
    const rules = await this.#rulesOf(cache);
    const rounds = Math.max(...ailing.map(({ trouble }) => trouble?.rounds ?? 0));
    const filled = nowMs - cache.changedAt.getTime() > Math.min(ttlMs, EVIDENCE_POLLS * pollIntervalMs);
    const wasWell = ailing.some(({ usual }) => usual.hits > usual.calls / 2);
    return diagnoseMisses({
      product: profile.product,
      traits: profile.traits,
      ...entryTraits,
      ttlMs,
      accounts: cache.accounts,
      ailing: await Promise.all(
        ailing.map(({ node, recent }) => this.#describe(cache, node, recent, batches, rules, sinceMs)),
      ),
      busyNodes: busy.length,
      lookedAtMs: nowMs - fromMs,
      hits: total("hits"),
      misses: total("calls") - total("hits"),
      bypasses: total("bypasses"),
      rowsPerResult: total("executions") > 0 ? total("rowsSent") / total("executions") : null,
      prepared: (await store.prisma.variant.count({ where: { queryId, engine, prepared: true } })) > 0,
      sampling: this.#book.samplingOf(queryId, Math.min(fromMs, enoughSinceMs, lastTtlFromMs)),
      settled:
        alertedSinceMs !== undefined || (wasWell ? rounds >= SETTLED_POLLS - 1 : filled && rounds >= SETTLED_POLLS),
    });
  }

  async #rulesOf(cache: LiveCache): Promise<CacheRule[]> {
    const spec = specOf(cache);
    const acceptedByAccount = await readAcceptedByAccount(this.#context.store.prisma, cache.clusterId);
    const coverage = coverageOfSpec(spec, { options: cache.query.options, acceptedByAccount });
    return coverage ? rulesOf(cache.id, spec, coverage) : [];
  }

  async #describe(
    { changedAt, ttlMs }: LiveCache,
    node: FleetNode,
    recent: Pulse["recent"],
    batches: readonly SampleBatch[],
    rules: readonly CacheRule[],
    troubleSinceMs: number,
  ): Promise<AilingNode> {
    const { pollIntervalMs } = this.#context;
    const samples = batches.flatMap(({ nodes }) => nodes.filter(({ nodeId }) => nodeId === node.id));
    const total = (name: keyof (typeof samples)[number]["counters"]): number =>
      samples.reduce((sum, { counters }) => sum + (counters[name] ?? 0), 0);
    const limitBytes = samples.at(-1)?.gauges.cacheLimitBytes;
    const bytes = Math.max(0, ...samples.map(({ gauges }) => gauges.cacheBytes ?? 0));
    const startedAtMs = node.profile?.startedAtMs ?? 0;
    const ageMs = Date.now() - startedAtMs;
    const slackMs = SETTLED_POLLS * pollIntervalMs;
    const refilling =
      startedAtMs > changedAt.getTime() &&
      troubleSinceMs > startedAtMs - EVIDENCE_POLLS * pollIntervalMs &&
      ageMs < ttlMs + 2 * slackMs;
    return {
      name: node.name,
      ...sumBeats(recent),
      restartedAgoMs: refilling ? ageMs : null,
      memory: limitBytes === undefined ? null : { bytes, limitBytes },
      evictions: total("cacheEvictions"),
      unstored: total("cacheLookups") - total("hits") - total("cacheStores"),
      inspection: await inspect(node, rules),
    };
  }
}

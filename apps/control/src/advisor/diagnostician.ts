import {
  type AilingNode,
  diagnoseMisses,
  noTraffic,
  queryChanged,
  replicationStopped,
} from "@cachedeck/core/advisor/diagnosis/diagnose";
import { NO_PULSE, nextPulse, type Pulse, sumBeats } from "@cachedeck/core/advisor/diagnosis/pulse";
import { findSuccessor, type QueryText } from "@cachedeck/core/advisor/diagnosis/successor";
import type { Finding } from "@cachedeck/core/caches/cache";
import { coverageOfSpec, rulesOf } from "@cachedeck/core/caches/request";
import type { CacheRule } from "@cachedeck/core/caches/rule";
import { IN_PLACE } from "@cachedeck/core/caches/state";
import type { SampleBatch } from "@cachedeck/core/history/sample";
import { findHitRatioAlerts } from "@cachedeck/db/advisor/alerted";
import { saveAdvice } from "@cachedeck/db/advisor/stored";
import { readAcceptedByAccount, specOf } from "@cachedeck/db/caches/stored";
import { toJson } from "@cachedeck/db/json";
import type { ClusterContext, Round } from "../cluster/task.ts";
import type { FleetNode } from "../fleet/node.ts";
import type { LiveCache } from "./live-cache.ts";
import { entryTraitsOf, inspect } from "./proxies.ts";
import type { SampleBook } from "./sample-book.ts";
import type { Shortlist } from "./shortlist.ts";

/** How far back evidence is taken from, in polls. A cache with no calls for as long has no traffic. */
const EVIDENCE_POLLS = 12;
/** For a slow query, samples are taken from further back, until there are this many. */
const ENOUGH_SAMPLED = 50;
const SETTLED_POLLS = 3;
/** Figures in a diagnosis whose causes stay the same are brought up to date this often, in polls. */
const REWORD_POLLS = 6;
/** A rolling deploy can bring the new shape this long before the old one stops. */
const DEPLOY_MS = 1_800_000;

interface Watch {
  revision: number;
  pulses: Map<number, Pulse>;
  /** Since the watch began. */
  sinceMs: number;
  calls: number;
  lastCallMs: number | null;
  diagnosedAtMs: number;
}

/** Once a lasting trouble has a name, the nodes and the store are not asked about it in every round. */
function stands([finding]: readonly Finding[], { pulses, lastCallMs, diagnosedAtMs }: Watch): boolean {
  if (!finding) return false;
  if (finding.code === "no-traffic" || finding.code === "query-changed") return (lastCallMs ?? 0) < diagnosedAtMs;
  const lasting = finding.code === "unexplained" ? EVIDENCE_POLLS : REWORD_POLLS;
  return pulses.values().some(({ trouble }) => trouble && trouble.rounds > lasting);
}

/** Says why each cache of a cluster that is in place is not hitting. */
export class Diagnostician {
  readonly #context: ClusterContext;
  readonly #book: SampleBook;
  readonly #shortlist: Shortlist;
  #watches = new Map<number, Watch>();
  /** Cut down to the cached queries. */
  #batches: SampleBatch[] = [];
  #wantsEvidence = false;

  constructor(context: ClusterContext, book: SampleBook, shortlist: Shortlist) {
    this.#shortlist = shortlist;
    this.#context = context;
    this.#book = book;
  }

  /** In the last round it looked into the misses of some cache. */
  get wantsEvidence(): boolean {
    return this.#wantsEvidence;
  }

  async diagnose({ atMs, batches }: Round, caches: readonly LiveCache[]): Promise<void> {
    const { store, clusterId, pollIntervalMs } = this.#context;
    this.#watches = new Map(caches.map((cache) => [cache.queryId, this.#watchOf(cache, atMs)]));
    const slim = batches.map((batch) => ({
      ...batch,
      queries: batch.queries.flatMap((each) => (this.#watches.has(each.queryId) ? [{ ...each, histogram: null }] : [])),
      placements: [],
    }));
    this.#batches = [...this.#batches, ...slim].filter(({ toMs }) => toMs > atMs - EVIDENCE_POLLS * pollIntervalMs);
    this.#wantsEvidence = false;
    if (caches.length === 0) return;
    this.#observe(batches, caches);
    const alerts = await findHitRatioAlerts(store.pool, clusterId);
    let changed = false;
    for (const cache of caches) {
      const watch = this.#watches.get(cache.queryId);
      if (!watch) continue;
      const reword = atMs - watch.diagnosedAtMs >= REWORD_POLLS * pollIntervalMs;
      if (!reword && stands(cache.diagnosis, watch)) continue;
      const alertedSinceMs = alerts.get(cache.queryId);
      const diagnosis = await this.#findings(cache, watch, atMs, alertedSinceMs);
      const codes = (findings: readonly Finding[]): string => findings.map(({ code }) => code).join();
      if (codes(diagnosis) === codes(cache.diagnosis) && !(reword && diagnosis.length > 0)) continue;
      const { id, revision } = cache;
      await store.prisma.cache.updateMany({ where: { id, revision }, data: { diagnosis: toJson(diagnosis) } });
      watch.diagnosedAtMs = atMs;
      changed = true;
    }
    if (changed) await store.signals.send({ topic: "found", clusterId });
  }

  #watchOf({ queryId, revision }: LiveCache, nowMs: number): Watch {
    const watch = this.#watches.get(queryId);
    if (watch?.revision === revision) return watch;
    return { revision, pulses: new Map(), sinceMs: nowMs, calls: 0, lastCallMs: null, diagnosedAtMs: 0 };
  }

  #observe(batches: readonly SampleBatch[], caches: readonly LiveCache[]): void {
    const byQuery = new Map(caches.map((cache) => [cache.queryId, cache]));
    for (const { fromMs, toMs, placements } of batches) {
      for (const { queryId, nodeId, calls, hits } of placements) {
        const watch = this.#watches.get(queryId);
        const cache = byQuery.get(queryId);
        if (!watch || !cache || calls === 0) continue;
        watch.calls += calls;
        watch.lastCallMs = toMs;
        // Calls from before the rule was in place say nothing about it.
        if (fromMs < cache.changedAt.getTime() || !this.#holders(cache).some(({ id }) => id === nodeId)) continue;
        watch.pulses.set(nodeId, nextPulse(watch.pulses.get(nodeId) ?? NO_PULSE, { fromMs, toMs, calls, hits }));
      }
    }
  }

  #holders({ nodeStates }: LiveCache): FleetNode[] {
    const ids = nodeStates.filter(({ state }) => IN_PLACE.includes(state)).map(({ nodeId }) => nodeId);
    return this.#context.nodes().filter(({ id }) => ids.includes(id));
  }

  async #findings(
    cache: LiveCache,
    watch: Watch,
    nowMs: number,
    alertedSinceMs: number | undefined,
  ): Promise<Finding[]> {
    const holders = this.#holders(cache);
    if (holders.length === 0) return [];
    const stopped = holders.flatMap(({ name, profile }) =>
      cache.kind === "deep" && profile?.replication?.state === "stopped"
        ? [replicationStopped(name, profile.replication.detail)]
        : [],
    );
    const silence = await this.#explainSilence(cache, watch, nowMs);
    return [...stopped, ...(silence ? [silence] : await this.#explainMisses(cache, watch, nowMs, alertedSinceMs))];
  }

  async #explainSilence(
    cache: LiveCache,
    { sinceMs, calls, lastCallMs }: Watch,
    nowMs: number,
  ): Promise<Finding | null> {
    const { store, pollIntervalMs } = this.#context;
    const quietMs = nowMs - (lastCallMs ?? sinceMs);
    const usualGapMs = lastCallMs === null ? 0 : Math.max(0, lastCallMs - sinceMs) / calls;
    const longQuiet = quietMs >= EVIDENCE_POLLS * pollIntervalMs;
    if (quietMs < Math.max(2 * pollIntervalMs, 10 * usualGapMs) || (lastCallMs === null && !longQuiet)) return null;
    const successor = await this.#successorOf(cache, lastCallMs);
    if (!successor) return longQuiet ? noTraffic(quietMs) : null;
    if (!cache.diagnosis.some(({ message }) => message.includes(`(query ${successor.id})`))) {
      await saveAdvice(store.prisma, cache, { successorId: successor.id });
    }
    return queryChanged(quietMs, successor);
  }

  async #successorOf({ query, createdAt, clusterId }: LiveCache, lastCallMs: number | null): Promise<QueryText | null> {
    const bornAfter = new Date(Math.max(createdAt.getTime(), (lastCallMs ?? 0) - DEPLOY_MS));
    const newcomers = await this.#context.store.prisma.query.findMany({
      where: {
        clusterId,
        schema: query.schema,
        proxied: true,
        firstSeenAt: { gt: bornAfter },
        text: { startsWith: query.text.slice(0, 4), mode: "insensitive" },
        OR: [{ cache: null }, { cache: { wanted: "removed" } }],
      },
      select: { id: true, schema: true, text: true },
      orderBy: { id: "desc" },
      take: 500,
    });
    if (newcomers.length === 0) return null;
    return findSuccessor(
      query,
      newcomers.filter(({ id }) =>
        this.#shortlist.ranSince(id, lastCallMs ?? Date.now() - EVIDENCE_POLLS * this.#context.pollIntervalMs),
      ),
    );
  }

  async #explainMisses(
    cache: LiveCache,
    { pulses }: Watch,
    nowMs: number,
    alertedSinceMs: number | undefined,
  ): Promise<Finding[]> {
    const { store, pollIntervalMs } = this.#context;
    const { queryId, ttlMs, engine } = cache;
    const oldestMs = nowMs - EVIDENCE_POLLS * pollIntervalMs;
    const busy = this.#holders(cache).flatMap((node) => {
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
      sampling: this.#book.samplingOf(queryId, Math.min(fromMs, enoughSinceMs)),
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

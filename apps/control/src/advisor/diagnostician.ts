import { replicationStopped } from "@cachedeck/core/advisor/diagnosis/diagnose";
import { NO_PULSE, nextPulse } from "@cachedeck/core/advisor/diagnosis/pulse";
import type { Finding } from "@cachedeck/core/caches/cache";
import { IN_PLACE } from "@cachedeck/core/caches/state";
import type { SampleBatch } from "@cachedeck/core/history/sample";
import { findHitRatioAlerts } from "@cachedeck/db/advisor/alerted";
import { toJson } from "@cachedeck/db/json";
import type { ClusterContext, Round } from "../cluster/task.ts";
import type { FleetNode } from "../fleet/node.ts";
import type { LiveCache } from "./live-cache.ts";
import type { MissExaminer } from "./misses.ts";
import type { SilenceExaminer } from "./silence.ts";
import { EVIDENCE_POLLS, type Watch } from "./watch.ts";

/** Figures in a diagnosis whose causes stay the same are brought up to date this often, in polls. */
const REWORD_POLLS = 6;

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
  readonly #silence: SilenceExaminer;
  readonly #misses: MissExaminer;
  readonly #polledUntilMs = new Map<number, number>();
  #watches = new Map<number, Watch>();

  constructor(context: ClusterContext, silence: SilenceExaminer, misses: MissExaminer) {
    this.#context = context;
    this.#silence = silence;
    this.#misses = misses;
  }

  async diagnose(round: Round, caches: readonly LiveCache[]): Promise<void> {
    const { store, clusterId, pollIntervalMs } = this.#context;
    const { atMs, batches } = round;
    this.#watches = new Map(caches.map((cache) => [cache.queryId, this.#watchOf(cache, atMs)]));
    this.#misses.observe(round, (queryId) => this.#watches.has(queryId));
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
    for (const { fromMs, toMs, placements, nodes } of batches) {
      for (const { nodeId } of nodes) this.#polledUntilMs.set(nodeId, toMs);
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
    const polledUntilMs = Math.min(...holders.map(({ id }) => this.#polledUntilMs.get(id) ?? 0));
    const silence = await this.#silence.explain(cache, watch, polledUntilMs);
    if (silence) return [...stopped, silence];
    return [...stopped, ...(await this.#misses.explain(cache, watch, holders, nowMs, alertedSinceMs))];
  }
}

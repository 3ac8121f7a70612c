import { isDeepStrictEqual } from "node:util";
import type { Finding, NodeCacheState } from "@cachedeck/core/caches/cache";
import { coversSame } from "@cachedeck/core/caches/plan";
import { type Activity, cacheState, NO_ACTIVITY, nextActivity, servingState } from "@cachedeck/core/caches/state";
import { frontsOf, isProxy } from "@cachedeck/core/fleet/topology";
import type { SampleBatch } from "@cachedeck/core/history/sample";
import { toJson } from "@cachedeck/db/json";
import type { ClusterContext } from "../cluster/task.ts";
import type { FleetNode } from "../fleet/node.ts";
import type { Placements } from "./placements.ts";
import type { Reconciler } from "./reconciler.ts";
import type { Wish } from "./wishes.ts";

interface Seen {
  revision: number;
  byNode: Map<number, Activity>;
}

/** Turns placements and observed hits into the state that each cache is shown in. */
export class CacheStates {
  readonly #context: ClusterContext;
  readonly #placements: Placements;
  readonly #reconciler: Reconciler;
  readonly #activity = new Map<number, Seen>();

  constructor(context: ClusterContext, placements: Placements, reconciler: Reconciler) {
    this.#context = context;
    this.#placements = placements;
    this.#reconciler = reconciler;
  }

  observe(batches: readonly SampleBatch[]): void {
    const byQuery = new Map(this.#reconciler.wishes.open.values().map((wish) => [wish.cache.queryId, wish]));
    for (const sample of batches.flatMap(({ placements }) => placements)) {
      const wish = byQuery.get(sample.queryId);
      if (!wish) continue;
      const activity = this.#activityOf(wish);
      activity.set(sample.nodeId, nextActivity(activity.get(sample.nodeId) ?? NO_ACTIVITY, sample, Date.now()));
    }
  }

  async publish(): Promise<void> {
    const { store, clusterId } = this.#context;
    const { open } = this.#reconciler.wishes;
    let changed = false;
    for (const wish of open.values()) {
      const { cache, spec } = wish;
      const nodeStates = this.#context.nodes().flatMap((node) => this.#nodeState(wish, node) ?? []);
      const next = {
        state: cacheState(spec.wanted, nodeStates),
        nodeStates,
        obstacles: this.#obstacles(wish, nodeStates),
      };
      if (isDeepStrictEqual(cache, { ...cache, ...next })) continue;
      await store.prisma.cache.updateMany({
        where: { id: cache.id, revision: cache.revision },
        data: { state: next.state, nodeStates: toJson(nodeStates), obstacles: toJson(next.obstacles) },
      });
      Object.assign(cache, next);
      changed = true;
    }
    for (const id of this.#activity.keys()) if (!open.has(id)) this.#activity.delete(id);
    if (changed) await store.signals.send({ topic: "found", clusterId });
  }

  /** Starts empty after each change to the cache. After a takeover it starts from the stored states. */
  #activityOf({ cache }: Wish): Map<number, Activity> {
    let seen = this.#activity.get(cache.id);
    if (seen?.revision !== cache.revision) {
      const serving =
        seen || cache.state === "applying" ? [] : cache.nodeStates.filter(({ state }) => state === "serving");
      const byNode = new Map(serving.map(({ nodeId }) => [nodeId, { ...NO_ACTIVITY, hasHit: true }]));
      seen = { revision: cache.revision, byNode };
      this.#activity.set(cache.id, seen);
    }
    return seen.byNode;
  }

  #nodeState(wish: Wish, node: FleetNode): NodeCacheState | null {
    const { cache, rules } = wish;
    const placement = this.#placements.get(cache.id, node.id);
    if (!placement && !(rules.length > 0 && this.#reconciler.isTarget(cache.id, node.id))) return null;
    const named = { nodeId: node.id, name: node.name };
    if (node.health === "down") return { ...named, state: "unreachable", problem: node.problem };
    if (placement?.revision !== cache.revision) return { ...named, state: "applying", problem: null };
    if (placement.state !== "live") {
      const unsafe = placement.rules.some((rule) =>
        wish.coverage?.leftOut.some((variant) => coversSame(rule, variant)),
      );
      return { ...named, state: placement.state, problem: placement.problem, ...(unsafe && { holdsUnsafe: true }) };
    }
    const activity = this.#activityOf(wish).get(node.id) ?? NO_ACTIVITY;
    return { ...named, state: servingState(activity), problem: null };
  }

  #obstacles(wish: Wish, nodeStates: readonly NodeCacheState[]): Finding[] {
    const { spec, coverage } = wish;
    const findings = nodeStates.flatMap(({ name, problem }): Finding[] =>
      problem ? [{ code: "missing-on-node", message: `${name}: ${problem.message} ${problem.fix}` }] : [],
    );
    if (spec.wanted !== "on") for (const finding of findings) finding.code = "still-on-node";
    if (spec.wanted === "paused" || spec.wanted === "removed") return findings;
    for (const { account, reasons } of coverage?.leftOut ?? []) {
      for (const { code, message } of reasons) {
        findings.push({ code, message: account === null ? message : `Not cached for account ${account}. ${message}` });
      }
    }
    if (spec.wanted === "on" && nodeStates.length === 0) {
      findings.push({ code: "no-nodes", message: "No node is left to hold this cache. Choose others, or remove it." });
    }
    findings.push(...this.#unrouted(wish, nodeStates));
    return [...new Map(findings.map((finding) => [finding.message, finding])).values()];
  }

  /** The query is running through other proxies, and none of them sends it on to the nodes that hold the cache. */
  #unrouted(wish: Wish, nodeStates: readonly NodeCacheState[]): Finding[] {
    const nodes = this.#context.nodes();
    const holders = nodes.filter(({ id }) => nodeStates.some(({ nodeId }) => nodeId === id));
    const activity = this.#activityOf(wish);
    const busy = nodes.filter((node) => isProxy(node) && activity.has(node.id));
    const stuck = busy.filter(({ id }) => servingState(activity.get(id) ?? NO_ACTIVITY) === "not-serving");
    if (holders.length === 0 || stuck.length === 0 || busy.some((node) => holders.includes(node))) return [];
    const names = (list: readonly FleetNode[]): string => list.map(({ name }) => name).join(", ");
    const fix = holders.some((node) => frontsOf(node, nodes).length > 0)
      ? "A route to there exists, but no rule sends this query along it."
      : "No route leads there.";
    const message = `This query runs through ${names(stuck)} and never reaches ${names(holders)}. ${fix} Cachedeck does not change routes.`;
    return [{ code: "no-route", message }];
  }
}

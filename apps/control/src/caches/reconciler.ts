import { changesFor, type PlanInput, planCache } from "@cachedeck/core/caches/plan";
import type { ChangeResult, ObservedRule, RuleChange } from "@cachedeck/core/caches/rule";
import type { Address, NodeProfile, Problem } from "@cachedeck/core/fleet/node";
import { peersOf, sourcesOf, targetsOf } from "@cachedeck/core/fleet/topology";
import { type Actor, CONTROL, recordEvent } from "@cachedeck/db/events";
import type { ApplyOptions, NodeConnection, ProxyConnection } from "@cachedeck/engines/engine";
import type { ClusterContext } from "../cluster/task.ts";
import type { FleetNode } from "../fleet/node.ts";
import { targetOf } from "../fleet/target.ts";
import type { Placements } from "./placements.ts";
import { standingOf } from "./standing.ts";
import type { Wishes } from "./wishes.ts";

/** A change that a node refused is tried again after a wait that doubles, or as soon as the cache changes. */
const FIRST_RETRY_MS = 2000;
const LONGEST_RETRY_MS = 120_000;
const EVICTION_MS = 30_000;
const NOTHING_DONE: ChangeResult = { statements: [], failures: [], blocked: null };

/** A person's decision, which lets one run do what it would otherwise hold back. */
export interface Decision {
  actor: Actor;
  repairCacheId?: number;
  override?: string[];
}

interface Refusal {
  revision: number;
  waitMs: number;
  untilMs: number;
  problem: Problem;
}

function nextRefusal(last: Refusal | undefined, revision: number, problem: Problem): Refusal {
  const waitMs = last?.revision === revision ? Math.min(2 * last.waitMs, LONGEST_RETRY_MS) : FIRST_RETRY_MS;
  return { revision, waitMs, untilMs: performance.now() + waitMs, problem };
}

function cacheIdOf(change: RuleChange, observed: readonly ObservedRule[]): number | null {
  return "rule" in change ? change.rule.cacheId : (observed.find(({ ref }) => ref === change.ref)?.cacheId ?? null);
}

/** Makes each proxy of a cluster hold what is wanted. A click, the timer and a restart all lead to `reconcile`. */
export class Reconciler {
  readonly #context: ClusterContext;
  readonly #placements: Placements;
  /** By connection, so that a restarted node gets a fresh try, and a first look for a change that was cut short. */
  readonly #refusals = new WeakMap<NodeConnection, Map<number, Refusal>>();
  readonly #evictedUntilMs = new Map<number, number>();
  #targets = new Map<number, Set<number>>();
  wishes: Wishes = { open: new Map(), closedIds: new Set() };

  constructor(context: ClusterContext, placements: Placements) {
    this.#context = context;
    this.#placements = placements;
  }

  want(wishes: Wishes): void {
    const nodes = this.#context.nodes();
    this.wishes = wishes;
    // Most caches are aimed at the same nodes, and working those out is quadratic in the nodes.
    const byAim = Map.groupBy(
      wishes.open.values(),
      ({ spec }) => `${spec.engine} ${spec.nodeIds} ${spec.excludedNodeIds}`,
    );
    this.#targets = new Map();
    for (const group of byAim.values()) {
      let ids: Set<number> | undefined;
      for (const { cache, spec } of group) {
        ids ??= new Set(targetsOf(spec, nodes).map(({ id }) => id));
        this.#targets.set(cache.id, ids);
      }
    }
  }

  /** Whether a node should hold a cache that is on. */
  isTarget(cacheId: number, nodeId: number): boolean {
    const evicted = (this.#evictedUntilMs.get(nodeId) ?? 0) > Date.now();
    return !evicted && (this.#targets.get(cacheId)?.has(nodeId) ?? false);
  }

  evict(nodeId: number): void {
    this.#evictedUntilMs.set(nodeId, Date.now() + EVICTION_MS);
  }

  /** Nodes that copy each other's rules are written through one of them, or the writes would erase each other. */
  writerFor(node: FleetNode): FleetNode {
    return sourcesOf(node, this.#context.nodes()).find(({ health }) => health !== "down") ?? node;
  }

  applyOptions(node: FleetNode): ApplyOptions {
    const peers = peersOf(node, this.#context.nodes());
    const listed = node.links.filter(({ routeId }) => routeId === null);
    return {
      satellites: peers
        .filter(({ id }) => id !== node.id && !listed.some(({ nodeId }) => nodeId === id))
        .map(({ host, port }) => ({ host, port })),
      peerTargets: ({ host, port }) => {
        const isThere = (address: Address): boolean => address.host === host && address.port === port;
        const peer = peers.find((each) => isThere(each) || each.id === listed.find(isThere)?.nodeId);
        return peer && targetOf(this.#context, peer.access);
      },
    };
  }

  /** Returns why the node could not be changed, if so. */
  reconcile(node: FleetNode, decision?: Decision): Promise<Problem | null> {
    return node.use(async (connection, profile) =>
      connection.role === "proxy" ? this.#reconcile(node, connection, profile, decision) : null,
    );
  }

  async #reconcile(
    node: FleetNode,
    proxy: ProxyConnection,
    { startedAtMs, writeBlock }: NodeProfile,
    decision: Decision | undefined,
  ): Promise<Problem | null> {
    let observed = await proxy.listRules();
    const firstVisit = !this.#refusals.has(proxy);
    const refusals = this.#refusals.get(proxy) ?? new Map<number, Refusal>();
    this.#refusals.set(proxy, refusals);
    if (decision) refusals.clear();

    const { open, closedIds } = this.wishes;
    const writer = this.writerFor(node);
    const hazard = peersOf(node, this.#context.nodes()).find(({ profile }) => profile?.hazard)?.profile?.hazard ?? null;
    const inputs = node.observeOnly ? [] : this.#inputs(node, observed, startedAtMs, hazard !== null);
    const refusalOf = ({ cacheId, revision }: PlanInput): Problem | null => {
      const refusal = refusals.get(cacheId);
      return refusal?.revision === revision && refusal.untilMs > performance.now() ? refusal.problem : null;
    };
    const changes = inputs.flatMap((input) => {
      const repairing = input.cacheId === decision?.repairCacheId;
      const planned = repairing ? changesFor(input, observed) : planCache(input, observed).changes;
      // Taking a rule away may be a withdrawal, which never waits out another rule's failure.
      return refusalOf(input) ? planned.filter(({ action }) => action === "remove") : planned;
    });

    const writes = writer === node && !node.observeOnly && !writeBlock;
    const result =
      writes && (changes.length > 0 || firstVisit)
        ? await proxy.apply(changes, { ...this.applyOptions(node), override: decision?.override })
        : NOTHING_DONE;
    const changedIds = new Set(changes.map((change) => cacheIdOf(change, observed)));
    for (const { change, problem } of result.failures) {
      const input = inputs.find(({ cacheId }) => cacheId === cacheIdOf(change, observed));
      if (input) refusals.set(input.cacheId, nextRefusal(refusals.get(input.cacheId), input.revision, problem));
    }
    const sent = result.blocked ? [] : result.statements;
    if (sent.length > 0) observed = await proxy.listRules();

    const blocked = writer === node ? (result.blocked ?? (writeBlock && { ...writeBlock, edits: [] })) : writer.blocked;
    for (const input of inputs) {
      const { cacheId } = input;
      const wanted = open.get(cacheId)?.spec.wanted === "on" && this.isTarget(cacheId, node.id);
      const atWriter = this.#placements.get(cacheId, writer.id);
      const failure = writer === node ? refusalOf(input) : atWriter?.state === "failed" ? atWriter.problem : null;
      const standing = standingOf(input, observed, { hazard: wanted ? hazard : null, blocked, failure });
      const statements = sent.length > 0 && changedIds.has(cacheId) ? sent : undefined;
      await this.#placements.set({ cacheId, nodeId: node.id }, standing, startedAtMs, statements);
    }
    const isOurs = ({ cacheId, status }: ObservedRule): boolean =>
      status !== "retired" && cacheId !== null && (open.has(cacheId) || closedIds.has(cacheId));
    await node.record({
      otherRules: observed.filter((rule) => !isOurs(rule)),
      blocked: changes.length > 0 ? blocked : null,
    });
    if (sent.length > 0) await this.#log(node, decision?.actor ?? CONTROL, [...changedIds], sent);
    return changes.length > 0 ? (blocked ?? result.failures[0]?.problem ?? null) : null;
  }

  /** Only this cluster's caches: a rule with our mark and an unknown id is left alone like anyone else's. */
  #inputs(node: FleetNode, observed: readonly ObservedRule[], startedAtMs: number, unsafe: boolean): PlanInput[] {
    const { open, closedIds } = this.wishes;
    const leftovers = observed.flatMap(({ cacheId, status }) =>
      cacheId !== null && status !== "retired" && closedIds.has(cacheId) ? [cacheId] : [],
    );
    return [...new Set([...open.keys(), ...leftovers])].map((cacheId) => {
      const wish = open.get(cacheId);
      const adoptions = wish?.cache.adoptions.filter(({ nodeId }) => nodeId === node.id) ?? [];
      return {
        cacheId,
        revision: wish?.cache.revision ?? 0,
        rules: wish && !unsafe && this.isTarget(cacheId, node.id) ? wish.rules : [],
        adoptRefs: adoptions.map(({ ref }) => ref),
        confirmed: this.#placements.confirmed(cacheId, node.id, startedAtMs),
      };
    });
  }

  async #log(node: FleetNode, actor: Actor, cacheIds: (number | null)[], statements: string[]): Promise<void> {
    const [only] = cacheIds;
    await recordEvent(this.#context.store.prisma, actor, {
      kind: "rules.applied",
      summary: `Rules changed on ${node.name}`,
      clusterId: this.#context.clusterId,
      nodeId: node.id,
      queryId: cacheIds.length === 1 && only ? this.wishes.open.get(only)?.cache.queryId : undefined,
      statements,
    });
  }
}

import type { CacheWish, NodeCacheState } from "../caches/cache.ts";
import type { CacheKind } from "../caches/rule.ts";
import type { NodeProfile, Problem } from "../fleet/node.ts";
import { plural } from "../words.ts";
import type { AlertKind, AlertReport, Judgement } from "./alert.ts";
import type { WatchedCache } from "./cache-watch.ts";

export interface NodeFacts {
  id: number;
  name: string;
  health: "connecting" | "up" | "down";
  healthSince: Date;
  problem: Problem | null;
  profile: Pick<NodeProfile, "hazard" | "replication"> | null;
}

export interface CacheFacts extends WatchedCache {
  wanted: CacheWish;
  kind: CacheKind;
  changedAt: Date;
  nodeStates: NodeCacheState[];
  /** Why control withdrew it. */
  withdrawal: string | null;
}

export interface ClusterFacts {
  name: string;
  nodes: NodeFacts[];
  caches: CacheFacts[];
}

/** A condition as it stands at this moment, and how long it must last before it fires or clears. */
export interface Check {
  key: string;
  judgement: Judgement;
  fireAfterMs: number;
  clearAfterMs: number;
}

/** Long enough for a restart or a repair to pass, and shorter than the drop in hit ratio that an outage causes. */
const GRACE_MS = 9000;
const SETTLE_MS = 20_000;

type Wording = Pick<AlertReport, "title" | "recoveredTitle" | "summary"> & { problem?: Problem | null };

function trouble(
  kind: AlertKind,
  cluster: ClusterFacts,
  { node, cache }: { node?: NodeFacts; cache?: CacheFacts },
  sinceMs: number,
  { problem, ...wording }: Wording,
): Judgement {
  const causes = problem ? [`${problem.message} ${problem.fix}`] : [];
  return {
    kind,
    queryId: cache?.queryId ?? null,
    nodeId: node?.id ?? null,
    ruleId: null,
    sinceMs,
    report: { ...wording, cluster: cluster.name, sql: cache?.sql ?? null, causes, extraLoad: null, chart: [] },
  };
}

function checkNode(cluster: ClusterFacts, node: NodeFacts, nowMs: number): Check[] {
  const { name, health, profile } = node;
  const held = cluster.caches.flatMap((cache) =>
    cache.nodeStates.filter(({ nodeId }) => nodeId === node.id).map((entry) => ({ cache, ...entry })),
  );
  /** Nothing else is known about a node that is not up. */
  function check(key: string, fireAfterMs: number, judgement: Judgement | false | undefined): Check {
    const known = health === "up" ? judgement || "ok" : "unknown";
    return { key: `${key}:${node.id}`, judgement: known, fireAfterMs, clearAfterMs: SETTLE_MS };
  }

  const down = trouble("node-down", cluster, { node }, node.healthSince.getTime(), {
    title: `${name} is down`,
    recoveredTitle: `${name} is up again`,
    summary: `Cachedeck cannot reach ${name}${held.length > 0 ? `, which holds ${plural(held.length, "cache")}` : ""}.`,
    problem: node.problem,
  });
  const withdrawn = held.filter(({ state }) => state === "withdrawn");
  const blocked = held.filter(
    ({ state, cache, holdsUnsafe }) =>
      state === "blocked" && (holdsUnsafe || cache.wanted === "withdrawn" || profile?.hazard),
  );
  const deep = held.filter(({ cache }) => cache.kind === "deep" && cache.wanted === "on");
  const replication = profile?.replication;

  const checks = [
    { ...check("node-down", GRACE_MS, "ok"), ...(health === "down" && { judgement: down }) },
    check(
      "withdrawal-blocked",
      0,
      blocked.length > 0 &&
        trouble("withdrawal-blocked", cluster, { node }, nowMs, {
          title: `An unsafe cache is still serving on ${name}`,
          recoveredTitle: `No unsafe cache is left on ${name}`,
          summary: `A pending edit on ${name} keeps Cachedeck from withdrawing ${plural(blocked.length, "unsafe cache")}. The node's page shows the edit and offers an override.`,
          problem: profile?.hazard ?? blocked[0]?.problem,
        }),
    ),
  ];
  // Without caches there is nothing to withdraw, which is not the same as the node being safe again.
  if (held.length > 0 || !profile?.hazard) {
    const wording = {
      title: `Caches withdrawn from ${name} as unsafe`,
      recoveredTitle: `${name} is safe for caches again`,
      summary: `Cachedeck took ${plural(withdrawn.length, "cache")} off ${name}. They return once the cause is mended.`,
      problem: withdrawn[0]?.problem,
    };
    const otherwise = profile?.hazard ? "unknown" : "ok";
    checks.push(
      check(
        "node-unsafe",
        0,
        withdrawn.length > 0 ? trouble("withdrawn", cluster, { node }, nowMs, wording) : otherwise,
      ),
    );
  }
  if (deep.length > 0) {
    const wording = {
      title: `Replication stopped on ${name}`,
      recoveredTitle: `Replication is running again on ${name}`,
      summary: `${plural(deep.length, "deep cache")} on ${name} no longer follow writes, and grow more stale. ${replication?.detail}`,
    };
    const otherwise = replication?.state === "running" ? "ok" : "unknown";
    const stopped =
      replication?.state === "stopped" && trouble("replication-stopped", cluster, { node }, nowMs, wording);
    checks.push(check("replication", GRACE_MS, stopped || otherwise));
  }
  for (const { cache, state, problem } of held) {
    const stuck =
      (state === "drift" || state === "failed") &&
      trouble("drift", cluster, { node, cache }, nowMs, {
        title: state === "drift" ? `A cache has drifted on ${name}` : `A cache cannot be applied on ${name}`,
        recoveredTitle: `The cache is as wanted again on ${name}`,
        summary: `What ${name} holds differs from what is wanted, and Cachedeck ${state === "drift" ? "waits for someone to repair or accept it" : "could not repair it"}.`,
        problem,
      });
    const unsettled = state === "applying" || state === "blocked" || state === "unreachable";
    checks.push(check(`drift:${cache.queryId}:${cache.changedAt.getTime()}`, GRACE_MS, unsettled ? "unknown" : stuck));
  }
  return checks;
}

export function checkBuiltIns(cluster: ClusterFacts, nowMs: number): Check[] {
  const withdrawals = cluster.caches
    .filter(({ wanted }) => wanted === "withdrawn")
    .map((cache): Check => {
      const judgement = trouble("withdrawn", cluster, { cache }, cache.changedAt.getTime(), {
        title: "Cache withdrawn as unsafe",
        recoveredTitle: "The cache is safe again",
        summary: cache.withdrawal ?? "It could have given an application a wrong answer.",
      });
      return { key: `withdrawn:${cache.queryId}`, judgement, fireAfterMs: 0, clearAfterMs: 0 };
    });
  return [...cluster.nodes.flatMap((node) => checkNode(cluster, node, nowMs)), ...withdrawals];
}

/** For each condition that disagrees with its alert, since when it has. */
export type Pending = Record<string, number>;

/** Lets through only the changes that have lasted. */
export function settle(
  checks: readonly Check[],
  openKeys: ReadonlySet<string>,
  previous: Pending,
  nowMs: number,
): { judgements: Map<string, Judgement>; pending: Pending } {
  const judgements = new Map<string, Judgement>();
  const pending: Pending = {};
  for (const { key, judgement, fireAfterMs, clearAfterMs } of checks) {
    judgements.set(key, judgement);
    const isOpen = openKeys.has(key);
    if (judgement === "unknown" || isOpen === (judgement !== "ok")) continue;
    const sinceMs = previous[key] ?? nowMs;
    if (nowMs - sinceMs >= (isOpen ? clearAfterMs : fireAfterMs)) continue;
    pending[key] = sinceMs;
    judgements.set(key, "unknown");
  }
  return { judgements, pending };
}

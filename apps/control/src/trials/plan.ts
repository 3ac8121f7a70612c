import type { NodeTarget } from "@cachedeck/core/fleet/node";
import { conflict } from "@cachedeck/core/fleet/problems";
import { isProxy } from "@cachedeck/core/fleet/topology";
import type { TrialResult } from "@cachedeck/core/trials/result";
import { findNodes, type StoredNode } from "@cachedeck/db/fleet/nodes";
import type { Trial, TrialAccount } from "@cachedeck/db/generated/client";
import { TRIAL_PROXIES } from "@cachedeck/engines/trial/proxies";
import type { TrialNode, TrialPlan } from "@cachedeck/engines/trial/run";
import { targetOf } from "../fleet/target.ts";
import type { Services } from "../services.ts";

type Login = Pick<TrialAccount, "user" | "sealedPassword">;

function reach(
  services: Services,
  nodes: StoredNode[],
  node: StoredNode,
  login: Login,
  schema: string | null,
): TrialNode {
  const pool = nodes.find(({ id }) => id === node.poolId);
  const access = { ...(pool ?? node), host: node.host, serverName: pool?.host };
  return { own: targetOf(services, access), client: targetOf(services, { ...access, ...login, schema }) };
}

/** The backends that are up, as the trial account reaches them. */
export async function backendTargets(services: Services, clusterId: number, login: Login): Promise<NodeTarget[]> {
  const nodes = await findNodes(services.store.prisma, { clusterId });
  return nodes
    .filter((node) => !node.isPool && node.health === "up" && !isProxy(node))
    .map((node) => reach(services, nodes, node, login, null).client);
}

export async function planTrial(
  services: Services,
  trial: Trial,
): Promise<{ plan: TrialPlan; named: Pick<TrialResult, "backend" | "proxy" | "notes"> }> {
  const { prisma } = services.store;
  const { clusterId } = trial;
  const nodes = await findNodes(prisma, { clusterId });
  const login = await prisma.trialAccount.findUnique({ where: { clusterId } });
  const include = { cluster: true, cache: { include: { placements: true } } };
  const { schema, cluster, cache } = await prisma.query.findUniqueOrThrow({ where: { id: trial.queryId }, include });
  const backend = nodes.find(({ id }) => id === trial.backendId);
  if (!login || !backend) throw conflict("The trial's account or backend has been removed.", "Try again.");

  const holds = ({ id }: StoredNode): boolean =>
    cache?.wanted === "on" &&
    !cluster.cachesPaused &&
    cache.placements.some(({ nodeId, state }) => nodeId === id && state === "live");
  function obstacle(node: StoredNode): string | null {
    if (node.health !== "up") return `${node.name} is down.`;
    if (TRIAL_PROXIES[node.engine]?.needsCache) return holds(node) ? null : `${node.name} has no cache for this query.`;
    return cluster.observeOnly ? "The cluster is observe-only, so a trial stores nothing in a proxy." : null;
  }
  const candidates = nodes
    .filter((node) => !node.isPool && isProxy(node) && (trial.proxyId ?? node.id) === node.id)
    .sort((a, b) => Number(holds(b)) - Number(holds(a)));
  const node = candidates.find((each) => obstacle(each) === null);
  const engine = node && TRIAL_PROXIES[node.engine];
  const plan = { ...trial, backend: reach(services, nodes, backend, login, schema || null) };
  if (!node || !engine) {
    const why = [...new Set(candidates.map(obstacle))].join(" ") || "The cluster has no proxy.";
    const notes = [`There is no cached case. ${why}`];
    return { plan: { ...plan, proxy: null }, named: { backend: backend.name, proxy: null, notes } };
  }
  const { own, client } = reach(services, nodes, node, login, schema || null);
  const port = engine.clientPort(node, node.profile?.clientPorts ?? []);
  return {
    plan: { ...plan, proxy: { engine, own, client: { ...client, port } } },
    named: { backend: backend.name, proxy: node.name, notes: [] },
  };
}

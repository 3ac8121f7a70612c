import type { Address, EngineName } from "./node.ts";

/** A server that a proxy names, and the node that it turned out to be. */
export interface Link extends Address {
  /** `null` for a peer that copies the proxy's rules. */
  routeId: string | null;
  engine: EngineName;
  /** `null` until someone adds that server to the cluster. */
  nodeId: number | null;
}

export interface LinkedNode {
  id: number;
  poolId: number | null;
  engine: EngineName;
  profile: { traits: object | null } | null;
  links: Link[];
}

export function isProxy(node: Pick<LinkedNode, "profile">): boolean {
  return Boolean(node.profile?.traits);
}

/** The proxies that send their misses to `node`. */
export function frontsOf<Node extends LinkedNode>(node: LinkedNode, nodes: readonly Node[]): Node[] {
  return nodes.filter(
    ({ id, links }) => id !== node.id && links.some(({ routeId, nodeId }) => routeId !== null && nodeId === node.id),
  );
}

/** `node` and the nodes that copy their rules to or from it, by id. */
export function peersOf<Node extends LinkedNode>(node: Node, nodes: readonly Node[]): Node[] {
  const names = (from: LinkedNode, to: LinkedNode): boolean =>
    from.links.some(({ routeId, nodeId }) => routeId === null && nodeId === to.id);
  return nodes
    .filter((other) => other.id === node.id || names(node, other) || names(other, node))
    .sort((a, b) => a.id - b.id);
}

export interface Targeting {
  engine: EngineName;
  nodeIds: readonly number[];
  excludedNodeIds: readonly number[];
}

/** The nodes that should hold a cache. Peers copy each other's rules, so they are in or out together. */
export function targetsOf<Node extends LinkedNode>(cache: Targeting, nodes: readonly Node[]): Node[] {
  const candidates = nodes.filter(({ engine }) => engine === cache.engine);
  const withPeers = (ids: readonly number[]): Set<Node> =>
    new Set(
      candidates
        .filter(({ id, poolId }) => ids.includes(id) || (poolId !== null && ids.includes(poolId)))
        .flatMap((node) => peersOf(node, candidates)),
    );
  const chosen = withPeers(cache.nodeIds);
  const excluded = withPeers(cache.excludedNodeIds);
  return candidates.filter(
    (node) =>
      !excluded.has(node) && (cache.nodeIds.length > 0 ? chosen.has(node) : frontsOf(node, candidates).length === 0),
  );
}

/** How many caches a call can pass through among `targets`. Their TTLs add up. */
export function layersOf(targets: readonly LinkedNode[]): number {
  const depth = (node: LinkedNode, rest: readonly LinkedNode[]): number => {
    const others = rest.filter(({ id }) => id !== node.id);
    return 1 + Math.max(0, ...frontsOf(node, others).map((front) => depth(front, others)));
  };
  return Math.max(1, ...targets.map((node) => depth(node, targets)));
}

/** How one proxy's counts enter the cluster's, so that a call through several proxies is counted once. */
export interface Counting {
  /** Routes that lead only to other proxies of the cluster, which count those calls themselves. */
  forwardingRoutes: ReadonlySet<string>;
  /** A proxy in front spreads one route over this one and other servers, and so has counted its calls already. */
  countedInFront: boolean;
}

export function countingOf(nodes: readonly LinkedNode[]): Map<number, Counting> {
  const proxyIds = new Set<number | null>(nodes.filter(isProxy).map(({ id }) => id));
  const behindMixedRoute = new Set<number | null>();
  const forwarding = new Map<number, Set<string>>();
  for (const node of nodes) {
    const routes = new Set<string>();
    for (const [routeId, servers] of Map.groupBy(node.links, (link) => link.routeId)) {
      if (routeId === null) continue;
      if (servers.every(({ nodeId }) => proxyIds.has(nodeId))) routes.add(routeId);
      else for (const { nodeId } of servers) behindMixedRoute.add(nodeId);
    }
    forwarding.set(node.id, routes);
  }
  return new Map(
    [...forwarding].map(([id, forwardingRoutes]) => [
      id,
      { forwardingRoutes, countedInFront: behindMixedRoute.has(id) },
    ]),
  );
}

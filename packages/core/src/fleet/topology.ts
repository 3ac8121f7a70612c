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
  profile: { traits: object | null; hidesCalls?: boolean } | null;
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

function copiesFrom(node: LinkedNode, source: LinkedNode): boolean {
  return node.id !== source.id && node.links.some(({ routeId, nodeId }) => routeId === null && nodeId === source.id);
}

/** `node` and every node that its rules travel to or from, by id. */
export function peersOf<Node extends LinkedNode>(node: Node, nodes: readonly Node[]): Node[] {
  const group = new Set([node]);
  for (const member of group) {
    for (const other of nodes) if (copiesFrom(member, other) || copiesFrom(other, member)) group.add(other);
  }
  return [...group].sort((a, b) => a.id - b.id);
}

/** The peers that others copy from. A satellite copies, and nothing that is written to it spreads. */
export function sourcesOf<Node extends LinkedNode>(node: Node, nodes: readonly Node[]): Node[] {
  const peers = peersOf(node, nodes);
  return peers.filter((source) => peers.some((other) => copiesFrom(other, source)));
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
  /**
   * Routes that lead only to other proxies of the cluster, which count those calls themselves. With `null` in it, that
   * is every route, and so also goes for misses whose route is not known.
   */
  forwardingRoutes: ReadonlySet<string | null>;
  /** A proxy in front counts its calls, having a route that leads here and does not forward. */
  countedInFront: boolean;
}

export function countingOf(nodes: readonly LinkedNode[]): Map<number, Counting> {
  const counters = new Set<number | null>(
    nodes.filter((node) => isProxy(node) && !node.profile?.hidesCalls).map(({ id }) => id),
  );
  const routesOf = (node: LinkedNode): [string | null, Link[]][] =>
    [...Map.groupBy(node.links, ({ routeId }) => routeId)].filter(([routeId]) => routeId !== null);
  const forwards = (servers: Link[]): boolean => servers.every(({ nodeId }) => counters.has(nodeId));
  const routes = nodes.flatMap(routesOf).map(([, servers]) => servers);
  const countedInFront = new Set<number | null>();
  // A proxy that leaves the counting to one route's front cannot count for another route either.
  for (let before = -1; before !== countedInFront.size; ) {
    before = countedInFront.size;
    for (const { nodeId } of routes.filter((servers) => !forwards(servers)).flat()) {
      counters.delete(nodeId);
      countedInFront.add(nodeId);
    }
  }
  return new Map(
    nodes.map((node) => {
      const own = routesOf(node);
      const forwarding = own.filter(([, servers]) => forwards(servers)).map(([routeId]) => routeId);
      const forwardingRoutes = new Set(
        own.length > 0 && forwarding.length === own.length ? [...forwarding, null] : forwarding,
      );
      return [node.id, { forwardingRoutes, countedInFront: countedInFront.has(node.id) }];
    }),
  );
}

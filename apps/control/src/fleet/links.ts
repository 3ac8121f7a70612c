import type { Address, NodeProfile } from "@cachedeck/core/fleet/node";
import type { Link } from "@cachedeck/core/fleet/topology";
import type { StoredNode } from "@cachedeck/db/fleet/nodes";
import { sameHost } from "./addresses.ts";

type Known = Pick<StoredNode, "id" | "host" | "port" | "engine" | "profile">;

/** To a proxy on another machine, loopback and socket paths mean that machine. */
function asSeenFromHere({ host, port }: Address, proxyHost: string): Address {
  const local = (name: string): boolean => /^(localhost$|127\.|::1$|\/)/.test(name);
  return { host: local(host) && !local(proxyHost) ? proxyHost : host, port };
}

async function findNode(address: Address, nodes: readonly Known[]): Promise<Known | undefined> {
  for (const node of nodes) {
    const listens = node.port === address.port || node.profile?.clientPorts.includes(address.port);
    if (listens && (await sameHost(node.host, address.host))) return node;
  }
  return undefined;
}

/** Works out which of the cluster's nodes, if any, each server that a proxy names is. */
export function linksOf(
  proxy: Pick<Known, "host" | "engine">,
  { routes, peers }: NodeProfile,
  nodes: readonly Known[],
): Promise<Link[]> {
  const named = [
    ...routes.flatMap(({ id, servers }) => servers.map((server) => ({ ...server, routeId: id }))),
    ...peers.map((peer) => ({ ...peer, engine: proxy.engine, routeId: null })),
  ];
  return Promise.all(
    named.map(async ({ routeId, engine, ...listed }): Promise<Link> => {
      const address = asSeenFromHere(listed, proxy.host);
      const node = await findNode(address, nodes);
      return { ...address, routeId, engine: node?.engine ?? engine, nodeId: node?.id ?? null };
    }),
  );
}

import type { ChangeResult, ObservedRule } from "@cachedeck/core/caches/rule";
import type { EngineName, NodeProfile, Problem, Tls } from "@cachedeck/core/fleet/node";
import type { Link } from "@cachedeck/core/fleet/topology";
import type { Node, Prisma } from "../generated/client.ts";
import type { Typed } from "../json.ts";
import type { Entities } from "../store.ts";

export type StoredNode = Typed<
  Node,
  {
    engine: EngineName;
    tls: Tls;
    health: "connecting" | "up" | "down";
    problem: Problem | null;
    profile: NodeProfile | null;
    links: Link[];
    otherRules: ObservedRule[];
    blocked: ChangeResult["blocked"];
  }
>;

export async function findNodes(entities: Entities, where: Prisma.NodeWhereInput): Promise<StoredNode[]> {
  return (await entities.node.findMany({ where, orderBy: { id: "asc" } })) as unknown as StoredNode[];
}

/** The servers of a cluster: its nodes without the pools, which are only names. */
export function findServers(entities: Entities, clusterId: number): Promise<StoredNode[]> {
  return findNodes(entities, { clusterId, isPool: false });
}

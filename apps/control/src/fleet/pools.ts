import { isIP } from "node:net";
import { CONTROL, recordEvent } from "@cachedeck/db/events";
import type { StoredNode } from "@cachedeck/db/fleet/nodes";
import { toJson } from "@cachedeck/db/json";
import type { Store } from "@cachedeck/db/store";
import { addressesOf } from "./addresses.ts";

/**
 * Gives a pool one member for each address of its name, and says whether anything changed. A member that has left
 * the name stays for as long as it answers, since it may still hold caches.
 */
export async function followPool({ prisma }: Store, pool: StoredNode, nodes: readonly StoredNode[]): Promise<boolean> {
  const addresses = (await addressesOf(pool.host)).filter((address) => isIP(address));
  const { id: poolId, clusterId, engine, port, user, sealedPassword, schema, tls } = pool;
  const taken = await prisma.node.findMany({ where: { port, host: { in: addresses }, isPool: false } });
  const joined = addresses.filter((address) => !taken.some(({ host }) => host === address));
  const left = nodes.filter(
    (node) => node.poolId === poolId && node.health === "down" && !addresses.includes(node.host),
  );
  for (const host of joined) {
    const name = `${pool.name}/${host}`;
    const data = { poolId, clusterId, name, engine, host, port, user, sealedPassword, schema, tls: toJson(tls) };
    const { id: nodeId } = await prisma.node.create({ data });
    await recordEvent(prisma, CONTROL, { kind: "node.added", summary: `${name} joined`, clusterId, nodeId });
  }
  for (const { id: nodeId, name } of left) {
    await prisma.node.deleteMany({ where: { id: nodeId } });
    await recordEvent(prisma, CONTROL, { kind: "node.removed", summary: `${name} left`, clusterId, nodeId });
  }
  return joined.length + left.length > 0;
}

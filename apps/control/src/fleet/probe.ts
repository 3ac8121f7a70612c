import { conflict } from "@cachedeck/core/fleet/problems";
import type { ProbeRequest, ProbeResult } from "@cachedeck/db/fleet/commands";
import { findServers } from "@cachedeck/db/fleet/nodes";
import type { Services } from "../services.ts";
import { addressesOf, sameHost } from "./addresses.ts";
import { linksOf } from "./links.ts";
import { connectTo } from "./target.ts";

/** A server that is added twice would be counted twice, and written to by two loops. */
async function refuseDuplicate({ store }: Services, { host, port, replacesId }: ProbeRequest): Promise<void> {
  for (const node of await store.prisma.node.findMany({ where: { port }, include: { cluster: true } })) {
    const replaced = replacesId !== null && [node.id, node.poolId].includes(replacesId);
    if (!replaced && (await sameHost(node.host, host))) {
      throw conflict(
        `That server is connected already, as ${node.name} in cluster ${node.cluster.name}.`,
        "A server belongs to one cluster.",
      );
    }
  }
}

export async function probe(services: Services, request: ProbeRequest): Promise<ProbeResult> {
  const { prisma } = services.store;
  await refuseDuplicate(services, request);
  const cluster = await prisma.cluster.findUniqueOrThrow({ where: { id: request.clusterId } });
  const connection = await connectTo(services, request, cluster.observeOnly);
  try {
    const profile = await connection.readProfile();
    const links = await linksOf(request, profile, await findServers(prisma, cluster.id));
    return { profile, links, addressCount: (await addressesOf(request.host)).length };
  } finally {
    await connection.close();
  }
}

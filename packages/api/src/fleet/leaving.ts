import { conflict } from "@cachedeck/core/fleet/problems";
import { findPlacements } from "@cachedeck/db/caches/stored";
import type { Actor } from "@cachedeck/db/events";
import { askCluster } from "@cachedeck/db/fleet/commands";
import type { StoredNode } from "@cachedeck/db/fleet/nodes";
import type { Store } from "@cachedeck/db/store";
import { z } from "zod";

export const cachesChoice = z
  .enum(["remove", "leave"])
  .optional()
  .describe("Needed while it holds caches: take them off first, or leave them running with nobody watching");

/** Carries out a person's choice about the caches on nodes that are about to be removed. */
export async function settleCaches(
  store: Store,
  actor: Actor,
  clusterId: number,
  nodes: readonly StoredNode[],
  choice: z.infer<typeof cachesChoice>,
): Promise<void> {
  const placements = await findPlacements(store.prisma, { nodeId: { in: nodes.map(({ id }) => id) } });
  const held = placements.filter(({ rules }) => rules.length > 0);
  if (held.length === 0 || choice === "leave") return;
  const holders = nodes.filter(({ id }) => held.some(({ nodeId }) => nodeId === id));
  if (choice === undefined) {
    throw conflict(
      `Caches are still in place on ${holders.map(({ name }) => name).join(", ")}.`,
      "Say what to do with them: caches=remove or caches=leave.",
    );
  }
  await askCluster(store.jobs, clusterId, "evict", { actor, nodeIds: holders.map(({ id }) => id) });
}

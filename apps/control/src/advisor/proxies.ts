import type { CacheInspection, EntryTraits } from "@cachedeck/core/advisor/sample";
import type { CacheRule } from "@cachedeck/core/caches/rule";
import { ProblemError } from "@cachedeck/core/fleet/node";
import type { ProxyConnection } from "@cachedeck/engines/engine";
import type { FleetNode } from "../fleet/node.ts";

/** `null` if the node cannot be asked now. Its health is the poll's business. */
async function ask<Answer>(
  node: FleetNode,
  question: (proxy: ProxyConnection) => Promise<Answer>,
): Promise<Answer | null> {
  if (node.health !== "up") return null;
  try {
    return await node.use(async (connection) => (connection.role === "proxy" ? question(connection) : null));
  } catch (error) {
    if (error instanceof ProblemError) return null;
    throw error;
  }
}

export async function entryTraitsOf(nodes: readonly FleetNode[]): Promise<EntryTraits | null> {
  const node = nodes.find(({ health }) => health === "up");
  return node ? ask(node, async (proxy) => proxy.entryTraits) : null;
}

/** The inspection of the first variant that something overrides, or else of the last. */
export function inspect(node: FleetNode, rules: readonly CacheRule[]): Promise<CacheInspection | null> {
  return ask(node, async (proxy) => {
    let inspection: CacheInspection | null = null;
    for (const rule of rules) {
      inspection = await proxy.inspect(rule);
      if (inspection?.override) break;
    }
    return inspection;
  });
}

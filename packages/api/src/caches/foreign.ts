import type { ObservedRule } from "@cachedeck/core/caches/rule";
import { findServers, type StoredNode } from "@cachedeck/db/fleet/nodes";
import type { Entities } from "@cachedeck/db/store";

/** Someone else's caching rule, with its twins on other nodes. */
export interface ForeignCache {
  rule: ObservedRule;
  /** `null` where it covers a pattern, or a statement that no application has sent. */
  queryId: number | null;
  holders: { node: StoredNode; ref: string }[];
}

export async function findForeignCaches(entities: Entities, clusterId: number): Promise<ForeignCache[]> {
  const held = (await findServers(entities, clusterId)).flatMap((node) =>
    node.otherRules.filter(({ status }) => status !== "retired").map((rule) => ({ node, rule })),
  );
  const variants = await entities.variant.findMany({
    where: { clusterId, digest: { in: held.flatMap(({ rule }) => rule.digest ?? []) } },
  });
  const found = new Map<string, ForeignCache>();
  for (const { node, rule } of held) {
    const { digest, schema, account, text, kind, ttlMs } = rule;
    const key = JSON.stringify([node.engine, digest ?? text, schema, account, kind, ttlMs]);
    const variant = variants.find(
      (each) => each.engine === node.engine && each.digest === digest && (schema === null || each.schema === schema),
    );
    const entry = found.get(key) ?? { rule, queryId: variant?.queryId ?? null, holders: [] };
    entry.holders.push({ node, ref: rule.ref });
    found.set(key, entry);
  }
  return [...found.values()];
}

import { type Written, writeCache } from "@cachedeck/core/manifest/caches";
import { formatManifest, writeRule } from "@cachedeck/core/manifest/write";
import { findCaches, specOf } from "@cachedeck/db/caches/stored";
import { findNodes } from "@cachedeck/db/fleet/nodes";
import type { Cluster } from "@cachedeck/db/generated/client";
import type { Entities } from "@cachedeck/db/store";
import { clusterNamed } from "../fleet/inputs.ts";

async function exportRules(entities: Entities, clusterId: number | null): Promise<Written[]> {
  const rules = await entities.alertRule.findMany({ where: { clusterId }, orderBy: { name: "asc" } });
  const queries = await entities.query.findMany({
    where: { id: { in: rules.flatMap(({ queryId }) => queryId ?? []) } },
  });
  return rules.map((rule) => {
    const query = queries.find(({ id }) => id === rule.queryId);
    return { name: rule.name, sql: query?.text, schema: query?.schema, ...writeRule(rule) };
  });
}

async function exportCluster(entities: Entities, { id: clusterId, name, observeOnly }: Cluster): Promise<object> {
  const nodes = await findNodes(entities, { clusterId });
  const stored = await findCaches(entities, { clusterId, wanted: { not: "removed" } });
  // In an order that does not depend on when they were made, so that two clusters' files can be compared.
  stored.sort(
    (a, b) => a.query.schema.localeCompare(b.query.schema, "en") || a.query.text.localeCompare(b.query.text, "en"),
  );
  const caches = stored.map((cache) => {
    const { text, schema, options, accounts } = cache.query;
    return {
      sql: text,
      schema,
      ...writeCache(specOf(cache), { options, accounts, nodes, acceptedByAccount: new Map() }),
    };
  });
  return { name, observeOnly, caches, alerts: await exportRules(entities, clusterId) };
}

/** Everything, or one cluster without the rules that apply to all. */
export async function exportManifest(entities: Entities, cluster: string | undefined): Promise<string> {
  if (cluster !== undefined) {
    return formatManifest({ clusters: [await exportCluster(entities, await clusterNamed(entities, cluster))] });
  }
  const clusters = await entities.cluster.findMany({ orderBy: { name: "asc" } });
  return formatManifest({
    clusters: await Promise.all(clusters.map((each) => exportCluster(entities, each))),
    alerts: await exportRules(entities, null),
  });
}

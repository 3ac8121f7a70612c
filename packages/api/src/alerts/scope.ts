import { conflict } from "@cachedeck/core/fleet/problems";
import type { Entities } from "@cachedeck/db/store";
import { z } from "zod";
import { clusterNamed, id, label, nodeWithId, queryWithId } from "../fleet/inputs.ts";

export const scopeFields = {
  cluster: label.optional().describe("A cluster's name. With neither this nor `queryId`, every cluster."),
  queryId: id.optional().describe("Only this query's cache."),
};

export interface Scope {
  clusterId: number | null;
  queryId: number | null;
  nodeId: number | null;
}

/** A query or a node brings its cluster with it. */
export async function resolveScope(
  entities: Entities,
  { cluster, queryId, nodeId }: { cluster?: string; queryId?: number; nodeId?: number },
): Promise<Scope> {
  const clusterIds = new Set<number>();
  if (cluster !== undefined) clusterIds.add((await clusterNamed(entities, cluster)).id);
  if (nodeId !== undefined) clusterIds.add((await nodeWithId(entities, nodeId)).clusterId);
  if (queryId !== undefined) clusterIds.add((await queryWithId(entities, queryId)).clusterId);
  if (clusterIds.size > 1) throw conflict("Those belong to different clusters.", "Name only one of them.");
  return { clusterId: [...clusterIds][0] ?? null, queryId: queryId ?? null, nodeId: nodeId ?? null };
}

export const scopeNames = z.object({
  cluster: z.string().nullable(),
  queryId: z.int().nullable(),
  sql: z.string().nullable(),
});

/** Adds the names behind the ids. */
export async function nameScopes<Row extends Omit<Scope, "nodeId">>(
  entities: Entities,
  rows: readonly Row[],
): Promise<(Row & z.infer<typeof scopeNames>)[]> {
  const clusters = await entities.cluster.findMany({ select: { id: true, name: true } });
  const queries = await entities.query.findMany({
    where: { id: { in: rows.flatMap(({ queryId }) => queryId ?? []) } },
    select: { id: true, text: true },
  });
  return rows.flatMap((row) => {
    const cluster = clusters.find(({ id }) => id === row.clusterId)?.name ?? null;
    // Its cluster has just been deleted, and the row will follow.
    if (row.clusterId !== null && cluster === null) return [];
    return [{ ...row, cluster, sql: queries.find(({ id }) => id === row.queryId)?.text ?? null }];
  });
}

import { notFound } from "@cachedeck/core/fleet/problems";
import { findNodes, type StoredNode } from "@cachedeck/db/fleet/nodes";
import type { Cluster, Query } from "@cachedeck/db/generated/client";
import type { Entities } from "@cachedeck/db/store";
import { z } from "zod";

export const id = z.number().int().min(1).max(2_147_483_647);

/** Text that is only looked up. PostgreSQL refuses a NUL even in a comparison. */
export const label = z
  .string()
  .max(200)
  .regex(/^[^\0]*$/, "must not hold a NUL character");

/** The name of a new cluster or node. It goes into addresses, so it cannot hold a slash or be only dots. */
export const newName = z
  .string()
  .trim()
  .min(1, "must not be empty")
  .max(64)
  .regex(/^(?!\.+$)[^/\\\p{Cc}]+$/u, "must not hold a slash or a control character, or be only dots");

export const byId = z.object({ id });
export const byName = z.object({ name: label.describe("The cluster's name") });

export async function clusterNamed(entities: Entities, name: string): Promise<Cluster> {
  const cluster = await entities.cluster.findUnique({ where: { name } });
  if (!cluster) throw notFound(`There is no cluster named ${name}.`, "GET /clusters lists them.");
  return cluster;
}

export async function nodeWithId(entities: Entities, nodeId: number): Promise<StoredNode> {
  const [node] = await findNodes(entities, { id: nodeId });
  if (!node) throw notFound(`There is no node ${nodeId}.`);
  return node;
}

export async function queryWithId(entities: Entities, queryId: number): Promise<Query> {
  const query = await entities.query.findUnique({ where: { id: queryId } });
  if (!query) throw notFound(`There is no query ${queryId}.`);
  return query;
}

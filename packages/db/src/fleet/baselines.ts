import { deserialize, serialize } from "node:v8";
import { zstdCompressSync, zstdDecompressSync } from "node:zlib";
import type { Entities, Sql } from "../store.ts";

export interface Baseline {
  readAtMs: number;
  value: unknown;
}

export async function readBaselines(entities: Entities, clusterId: number): Promise<Map<number, Baseline>> {
  const rows = await entities.nodeBaseline.findMany({ where: { node: { clusterId } } });
  return new Map(
    rows.map(({ nodeId, readAt, value }) => [
      nodeId,
      { readAtMs: readAt.getTime(), value: deserialize(zstdDecompressSync(value)) },
    ]),
  );
}

/**
 * Moves a node's baseline on from `previous`. Throws if someone else has moved it, so that two control services
 * that both believe they hold a cluster cannot store the same calls twice.
 */
export async function advanceBaseline(
  sql: Sql,
  nodeId: number,
  previous: Baseline | undefined,
  next: Baseline,
): Promise<void> {
  const { rowCount } = await sql.query(
    `INSERT INTO "NodeBaseline" AS stored ("nodeId", "readAt", value) VALUES ($1, $2, $3)
     ON CONFLICT ("nodeId") DO UPDATE SET "readAt" = excluded."readAt", value = excluded.value
     WHERE stored."readAt" = $4`,
    [nodeId, new Date(next.readAtMs), zstdCompressSync(serialize(next.value)), previous && new Date(previous.readAtMs)],
  );
  if (rowCount === 0) throw new Error(`Another control service has stored samples of node ${nodeId}.`);
}

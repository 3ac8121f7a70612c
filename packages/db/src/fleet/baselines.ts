import { deserialize, serialize } from "node:v8";
import { constants, zstdCompressSync, zstdDecompressSync } from "node:zlib";
import type { Entities, Sql } from "../store.ts";

/** Packed in memory as in the store, which makes it a tenth of the size. */
export interface Baseline {
  readAtMs: number;
  packed: Uint8Array;
}

const FASTEST = { params: { [constants.ZSTD_c_compressionLevel]: 1 } };

export function packBaseline(readAtMs: number, value: unknown): Baseline {
  return { readAtMs, packed: zstdCompressSync(serialize(value), FASTEST) };
}

export function unpackBaseline({ packed }: Baseline): unknown {
  return deserialize(zstdDecompressSync(packed));
}

export async function readBaselines(entities: Entities, clusterId: number): Promise<Map<number, Baseline>> {
  const rows = await entities.nodeBaseline.findMany({ where: { node: { clusterId } } });
  return new Map(rows.map(({ nodeId, readAt, value }) => [nodeId, { readAtMs: readAt.getTime(), packed: value }]));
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
    [nodeId, new Date(next.readAtMs), next.packed, previous && new Date(previous.readAtMs)],
  );
  if (rowCount === 0) throw new Error(`Another control service has stored samples of node ${nodeId}.`);
}

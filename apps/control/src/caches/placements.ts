import { isDeepStrictEqual } from "node:util";
import type { PlanInput } from "@cachedeck/core/caches/plan";
import { findPlacements, type StoredPlacement } from "@cachedeck/db/caches/stored";
import { toJson, toNullableJson } from "@cachedeck/db/json";
import type { Entities } from "@cachedeck/db/store";
import { START_WOBBLE_MS } from "../fleet/node.ts";

export type Standing = Pick<StoredPlacement, "state" | "revision" | "rules" | "problem">;

function sameRun({ nodeStartedAt, updatedAt }: StoredPlacement, startedAtMs: number): boolean {
  const sameStart = Math.abs((nodeStartedAt?.getTime() ?? 0) - startedAtMs) <= START_WOBBLE_MS;
  return sameStart && startedAtMs <= updatedAt.getTime();
}

/** What each node of a cluster was last found to hold for each cache, written through to the store. */
export class Placements {
  readonly #entities: Entities;
  readonly #rows: Map<string, StoredPlacement>;

  private constructor(entities: Entities, rows: StoredPlacement[]) {
    this.#entities = entities;
    this.#rows = new Map(rows.map((row) => [`${row.cacheId}:${row.nodeId}`, row]));
  }

  static async load(entities: Entities, clusterId: number): Promise<Placements> {
    return new Placements(entities, await findPlacements(entities, { cache: { clusterId } }));
  }

  get(cacheId: number, nodeId: number): StoredPlacement | undefined {
    return this.#rows.get(`${cacheId}:${nodeId}`);
  }

  confirmed(cacheId: number, nodeId: number, startedAtMs: number): PlanInput["confirmed"] {
    const row = this.get(cacheId, nodeId);
    return row && sameRun(row, startedAtMs) ? row : null;
  }

  /** A `standing` of `null` says that the node neither holds the cache nor should. */
  async set(
    { cacheId, nodeId }: { cacheId: number; nodeId: number },
    standing: Standing | null,
    startedAtMs: number,
    sent: string[] | undefined,
  ): Promise<void> {
    const key = `${cacheId}:${nodeId}`;
    const row = this.#rows.get(key);
    if (!standing) {
      if (row) await this.#entities.placement.deleteMany({ where: { cacheId, nodeId } });
      this.#rows.delete(key);
      return;
    }
    if (row && sameRun(row, startedAtMs) && isDeepStrictEqual(row, { ...row, ...standing })) return;
    const statements = sent ?? row?.statements ?? [];
    const next = {
      ...standing,
      cacheId,
      nodeId,
      statements,
      nodeStartedAt: new Date(startedAtMs),
      updatedAt: new Date(),
    };
    const data = { ...next, rules: toJson(next.rules), problem: toNullableJson(next.problem) };
    await this.#entities.placement.upsert({
      where: { cacheId_nodeId: { cacheId, nodeId } },
      create: data,
      update: data,
      select: { cacheId: true },
    });
    this.#rows.set(key, next);
  }
}

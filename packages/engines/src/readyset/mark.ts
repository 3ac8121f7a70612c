import { hash } from "node:crypto";
import type { CacheRule } from "@cachedeck/core/caches/rule";

/** What a cache's name says about it. Readyset keeps no owner or comment, and shows no schema. */
export interface Mark {
  cacheId: number;
  /** The variant that it was made for. A deep cache has another id of its own. */
  digest: string;
  schema: string;
}

export type Policy = Pick<CacheRule, "kind" | "ttlMs" | "refreshMs">;

const NAME = /^cachedeck_([0-9a-f]{8})_(\d+)_([0-9a-f]{1,16})_[0-9a-f]{6}_(?:in_(\w+)|hex_([0-9a-f]+))$/;

/** Includes a checksum of the policy, so that a retune by hand shows. */
export function cacheName(installationId: string, { cacheId, digest, schema }: Mark, policy: Policy): string {
  const checksum = shortHash(policy.kind === "deep" ? "deep" : `${policy.ttlMs} ${policy.refreshMs}`, 6);
  const where = /^\w+$/.test(schema) ? `in_${schema}` : `hex_${Buffer.from(schema).toString("hex")}`;
  return ["cachedeck", shortHash(installationId, 8), cacheId, digest.slice(2), checksum, where].join("_");
}

export function markOf(name: string, installationId: string): Mark | null {
  const [, installation, cacheId, id, plain, hex = ""] = NAME.exec(name) ?? [];
  if (installation !== shortHash(installationId, 8)) return null;
  return { cacheId: Number(cacheId), digest: `q_${id}`, schema: plain ?? Buffer.from(hex, "hex").toString() };
}

function shortHash(text: string, length: number): string {
  return hash("sha256", text).slice(0, length);
}

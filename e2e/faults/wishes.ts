import { waitFor } from "@cachedeck/lab/system/wait";
import type { Rig } from "./rig.ts";

export const CHANGES = ["create", "retune", "remove"] as const;
export type Change = (typeof CHANGES)[number];

/** What the test has asked of Cachedeck, and the means to ask for something else. */
export function startWishes({ api, queryIds }: Rig) {
  /** Each query's TTL in ms, or 0 for no cache. No TTL comes twice in a row, or for two queries. */
  const ttlsMs = queryIds.map(() => 0);
  let asked = 0;

  async function change(index: number, kind: Change) {
    const path = `/queries/${queryIds[index]}/cache`;
    const ttlMs = kind === "remove" ? 0 : 100 + (asked++ % 100);
    ttlsMs[index] = ttlMs;
    await waitFor("the change to be accepted", async () => {
      if (ttlMs > 0) return api("PUT", path, { ttl: `${ttlMs}ms`, accept: ["shared-across-users"] });
      // A retry may find that the first try went through.
      return api("DELETE", path).catch((error) => error.status === 404);
    });
  }

  return { ttlsMs, change };
}

export type Wishes = ReturnType<typeof startWishes>;

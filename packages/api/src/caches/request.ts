import type { CacheRequest } from "@cachedeck/core/caches/request";
import { CACHE_KINDS } from "@cachedeck/core/caches/rule";
import { duration } from "@cachedeck/core/time/duration-field";
import { DAY_MS } from "@cachedeck/core/time/units";
import { z } from "zod";
import { label } from "../fleet/inputs.ts";
import { engine } from "../fleet/outputs.ts";
import { reasonCode } from "./outputs.ts";

/** ProxySQL keeps a TTL as a signed 32-bit count of milliseconds, and so does the store. */
const cacheTime = duration.pipe(z.number().max(2_147_483_647, "must be under 24.8 days"));
const FIVE_YEARS_MS = 5 * 365 * DAY_MS;

export const cacheRequest = z.strictObject({
  ttl: cacheTime
    .optional()
    .describe("Such as 30s or 5 min. A new cache without one gets the advisor's suggestion, or 5s"),
  refresh: cacheTime
    .nullable()
    .optional()
    .describe("Refresh an entry in the background at this age, where the engine can"),
  engine: engine.optional(),
  kind: z.enum(CACHE_KINDS).optional(),
  accounts: z.array(label).max(1000).optional().describe("The default is those seen so far"),
  nodes: z.array(label).max(1000).optional().describe("Node names. Empty means all"),
  expiresIn: duration
    .pipe(z.number().min(1000, "must be at least 1s").max(FIVE_YEARS_MS, "must be at most 5 years"))
    .nullable()
    .optional(),
  accept: z.array(reasonCode).max(100).optional().describe("The caution reasons that you accept"),
});

export function toCacheRequest(input: z.output<typeof cacheRequest>): CacheRequest {
  const { ttl, refresh, expiresIn, engine, kind, accounts, nodes, accept } = input;
  return { ttlMs: ttl, refreshMs: refresh, expiresInMs: expiresIn, engine, kind, accounts, nodes, accept };
}

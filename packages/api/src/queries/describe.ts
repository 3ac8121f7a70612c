import { bestReasons, coverageOf, explainChoice } from "@cachedeck/core/caches/options";
import { CACHE_KINDS } from "@cachedeck/core/caches/rule";
import { type ReasonCode, verdictOf } from "@cachedeck/core/safety/verdict";
import { exists, findQueries, readAcceptedByAccount } from "@cachedeck/db/caches/stored";
import type { Entities } from "@cachedeck/db/store";
import { z } from "zod";
import { cacheInfo, describeCache, reason, verdict } from "../caches/outputs.ts";
import { engine } from "../fleet/outputs.ts";

export const queryInfo = z.object({
  id: z.number(),
  clusterId: z.number(),
  schema: z.string(),
  accounts: z.array(z.string()),
  text: z.string(),
  proxied: z.boolean().describe("False while only backends have seen it, and then it cannot be cached"),
  verdict,
  options: z
    .array(
      z.object({
        engine,
        product: z.string(),
        kind: z.enum(CACHE_KINDS),
        verdict,
        reasons: z.array(reason),
        drawback: z.string().nullable(),
      }),
    )
    .describe("The ways to cache it. One click takes the first"),
  choice: z.string().nullable().describe("Why one click takes that engine, where there are several"),
  cache: cacheInfo.nullable(),
});
export type QueryInfo = z.infer<typeof queryInfo>;

export async function describeQueries(entities: Entities, ids: readonly number[]): Promise<Map<number, QueryInfo>> {
  const queries = await findQueries(entities, { id: { in: [...ids] } });
  const acceptedIn = new Map<number, Map<string, ReasonCode[]>>();
  for (const { clusterId, options } of queries) {
    if (acceptedIn.has(clusterId) || options.every((option) => option.verdict !== "caution")) continue;
    acceptedIn.set(clusterId, await readAcceptedByAccount(entities, clusterId));
  }
  return new Map(
    queries.map(({ id, clusterId, schema, accounts, text, proxied, cache, ...query }) => {
      const consent = { accounts, accepted: [], acceptedByAccount: acceptedIn.get(clusterId) ?? new Map() };
      const options = query.options.map((option) => {
        const { covered, leftOut } = coverageOf(option, consent);
        const reasons = covered.length > 0 ? [] : bestReasons(leftOut);
        return { ...option, reasons, verdict: verdictOf(reasons) };
      });
      const info: QueryInfo = {
        id,
        clusterId,
        schema,
        accounts,
        text,
        proxied,
        verdict: options[0]?.verdict ?? query.verdict,
        options,
        choice: explainChoice(options),
        cache: cache && exists(cache) ? describeCache(cache) : null,
      };
      return [id, info];
    }),
  );
}

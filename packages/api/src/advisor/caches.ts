import { opportunityOf } from "@cachedeck/core/advisor/ranking";
import { conflict } from "@cachedeck/core/fleet/problems";
import { duration } from "@cachedeck/core/time/duration-field";
import { DAY_MS, HOUR_MS } from "@cachedeck/core/time/units";
import { findUncachedForecasts, readAdvisorSettings } from "@cachedeck/db/advisor/stored";
import { readTraffic } from "@cachedeck/db/advisor/traffic";
import { changeCache, decideNew, existingSpec, readSituation, setWish } from "@cachedeck/db/caches/change";
import { z } from "zod";
import { bulkResults, changeEach } from "../caches/bulk.ts";
import { cacheRequest } from "../caches/request.ts";
import { afterChange, changedCache } from "../caches/single.ts";
import { byId, byName, clusterNamed, id } from "../fleet/inputs.ts";
import { describeQueries, queryInfo } from "../queries/describe.ts";
import { operationsIn, operatorProcedure, viewerProcedure } from "../trpc.ts";
import { prediction } from "./outputs.ts";

const operation = operationsIn("Advisor");
/** A cache earns nothing when it spares the database less than this share of the calls. */
const MIN_SAVED = 0.02;

export const cacheProcedures = {
  opportunities: viewerProcedure
    .meta(
      operation(
        "GET",
        "/clusters/{name}/opportunities",
        "Rank uncached queries by the backend CPU that a cache would remove",
      ),
    )
    .input(
      byName.extend({
        limit: z.number().int().min(1).max(300).default(5),
        caution: z.boolean().default(false).describe("Also list queries whose cautions would have to be accepted"),
      }),
    )
    .output(
      z.object({
        items: z.array(queryInfo.extend({ ...prediction.shape, callsPerSecond: z.number() })),
        corePrice: z.number().nullable().describe("For one core for a month"),
        currency: z.string(),
        why: z.string().nullable().describe("Why the list is empty"),
      }),
    )
    .query(async ({ ctx: { store }, input }) => {
      const { id: clusterId } = await clusterNamed(store.prisma, input.name);
      const { stalenessLimitMs, corePrice, currency } = await readAdvisorSettings(store.prisma, clusterId);
      const found = await findUncachedForecasts(store.pool, clusterId);
      const forecasts = [...found].map(([queryId, forecast]) => ({ queryId, ...forecast }));
      const ranked = forecasts
        .flatMap((forecast) => {
          const best = opportunityOf(forecast, stalenessLimitMs);
          return best?.worth ? [{ ...best, queryId: forecast.queryId, callsPerSecond: forecast.callsPerSecond }] : [];
        })
        .sort((a, b) => b.worth - a.worth);
      const queries = await describeQueries(
        store.prisma,
        ranked.map(({ queryId }) => queryId),
      );
      const items = ranked.flatMap((best) => {
        const query = queries.get(best.queryId);
        const allowed = query?.verdict === "safe" || (input.caution && query?.verdict === "caution");
        return allowed ? [{ ...query, ...best }] : [];
      });
      const why = forecasts.some(({ curve }) => curve)
        ? "No uncached query that is safe to cache repeats enough to be worth it."
        : (forecasts.find(({ waiting }) => waiting) ?? forecasts[0])?.basis;
      return {
        items: items.slice(0, input.limit),
        corePrice,
        currency,
        why:
          items.length > 0
            ? null
            : (why ?? "No uncached query that a proxy could cache has run in the last few minutes."),
      };
    }),

  create: operatorProcedure
    .meta(operation("POST", "/opportunities", "Create several caches, each with its TTL"))
    .input(
      z.object({
        caches: z
          .array(byId.extend({ ttl: cacheRequest.shape.ttl }))
          .min(1)
          .max(300),
      }),
    )
    .output(bulkResults)
    .mutation(({ ctx: { store, actor }, input }) =>
      changeEach(input.caches, ({ id, ttl }) =>
        changeCache(store, actor, id, (situation) => decideNew({ ttlMs: ttl }, situation)),
      ),
    ),

  unprofitable: viewerProcedure
    .meta(operation("GET", "/clusters/{name}/unprofitable", "List caches that earn nothing"))
    .input(
      byName.extend({
        over: duration
          .pipe(
            z
              .number()
              .min(1000, "must be at least 1s")
              .max(31 * DAY_MS, "must be at most 31 days"),
          )
          .optional()
          .describe("How long they have earned nothing. The default is 1h"),
      }),
    )
    .output(z.object({ overMs: z.number(), items: z.array(queryInfo.extend({ calls: z.number(), hits: z.number() })) }))
    .query(async ({ ctx: { store }, input: { name, over: overMs = HOUR_MS } }) => {
      const { id: clusterId, cachesPaused } = await clusterNamed(store.prisma, name);
      const toMs = Date.now();
      const fromMs = toMs - overMs;
      const caches = await store.prisma.cache.findMany({
        where: { clusterId, wanted: "on", changedAt: { lte: new Date(fromMs) } },
        select: { queryId: true },
      });
      const queryIds = caches.map(({ queryId }) => queryId);
      const { polledMs, counts } = await readTraffic(store.pool, { clusterId, fromMs, toMs, queryIds });
      if (cachesPaused || polledMs < overMs / 2) return { overMs, items: [] };
      const items = [...(await describeQueries(store.prisma, queryIds)).values()].flatMap((query) => {
        const { calls = 0, hits = 0, refreshes = 0, doubtful = 0 } = counts.get(query.id) ?? {};
        return hits + doubtful - refreshes <= calls * MIN_SAVED ? [{ ...query, calls, hits }] : [];
      });
      return { overMs, items: items.sort((a, b) => b.calls - a.calls) };
    }),

  move: operatorProcedure
    .meta(operation("POST", "/queries/{id}/cache/move", "Move a cache to another query"))
    .input(byId.extend({ to: id.describe("The query that gets the cache"), accept: cacheRequest.shape.accept }))
    .output(changedCache)
    .mutation(async ({ ctx: { store, actor }, input }) => {
      const from = await readSituation(store.prisma, input.id);
      const { engine, kind, ttlMs, refreshMs, accounts, wanted, nodeIds, excludedNodeIds, expiresAt } =
        existingSpec(from);
      const change = await changeCache(
        store,
        actor,
        input.to,
        (situation) => {
          if (situation.clusterId !== from.clusterId)
            throw conflict("That query is in another cluster.", "Cache it there.");
          // Cautions are not carried over: they were accepted for another statement.
          const shared = situation.setting.accounts.filter((account) => accounts.includes(account));
          const narrower =
            shared.length < situation.setting.accounts.length && accounts.length < from.setting.accounts.length;
          const request = {
            engine,
            kind,
            ttlMs,
            refreshMs,
            accept: input.accept,
            accounts: narrower ? shared : undefined,
          };
          const spec = decideNew(request, situation);
          return { ...spec, wanted: wanted === "on" ? "on" : "paused", nodeIds, excludedNodeIds, expiresAt };
        },
        { reason: `moved from query ${input.id}` },
      );
      await setWish(store, actor, input.id, "removed", { reason: `moved to query ${input.to}` });
      return afterChange(store, input.to, change);
    }),
};

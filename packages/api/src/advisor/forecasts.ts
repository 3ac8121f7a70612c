import { pointAt } from "@cachedeck/core/advisor/forecast/curve";
import type { Forecast } from "@cachedeck/core/advisor/forecast/forecast";
import { FORECAST_FRESH_MS, opportunityOf, valueAt } from "@cachedeck/core/advisor/ranking";
import { notFound } from "@cachedeck/core/fleet/problems";
import { figuresOf } from "@cachedeck/core/history/figures";
import { formatDuration } from "@cachedeck/core/time/duration";
import { duration } from "@cachedeck/core/time/duration-field";
import { HOUR_MS } from "@cachedeck/core/time/units";
import { roughly, whole } from "@cachedeck/core/words";
import { findAdvice, readAdvisorSettings, readDefaultTtlMs, type StoredAdvice } from "@cachedeck/db/advisor/stored";
import { findQueries, type StoredCache } from "@cachedeck/db/caches/stored";
import { readQueryMeasures } from "@cachedeck/db/history/counts";
import type { Store } from "@cachedeck/db/store";
import { z } from "zod";
import { byId } from "../fleet/inputs.ts";
import { operationsIn, viewerProcedure } from "../trpc.ts";
import { prediction } from "./outputs.ts";

const operation = operationsIn("Advisor");
const figure = z.number().nullable();
/** What happened is taken from at most this far back. */
const OUTCOME_MS = HOUR_MS;

const outcome = z.object({
  ttlMs: z.number(),
  expected: prediction.pick({ hitRatio: true, low: true, high: true, cpuSavedCores: true }).nullable(),
  measured: z.object({ hitRatio: figure, cpuSavedCores: figure, from: z.string() }),
});

interface Advised extends Partial<Pick<StoredAdvice, "kept" | "successorId">> {
  clusterId: number;
  cache: StoredCache | null;
  forecast: Forecast | null;
  basis: string;
}

async function readAdvised({ prisma }: Store, id: number): Promise<Advised> {
  const [query] = await findQueries(prisma, { id });
  if (!query) throw notFound(`There is no query ${id}.`);
  const { clusterId, proxied, verdict } = query;
  const cache = query.cache?.wanted === "removed" ? null : query.cache;
  const advice = (await findAdvice(prisma, { queryId: id })).get(id);
  const none = (basis: string): Advised => ({ ...advice, clusterId, cache, forecast: null, basis });
  if (!proxied) return none("No proxy has seen this query, so none can cache it.");
  if (verdict === "unsafe") return none("It is unsafe to cache, so it is not forecast.");
  if (cache?.kind === "deep") return none("A deep cache is kept current, and has no TTL to forecast.");
  if (!advice?.forecast) {
    return none("It has not been sampled yet. Forecasts cover cached queries, and those that cost the backends most.");
  }
  const { forecast } = advice;
  const ageMs = Date.now() - forecast.atMs;
  const basis = ageMs > FORECAST_FRESH_MS ? `${forecast.basis} That was ${roughly(ageMs)} ago.` : forecast.basis;
  return { ...advice, clusterId, cache, forecast, basis };
}

async function outcomeOf(store: Store, { cache, kept }: Advised): Promise<z.infer<typeof outcome> | null> {
  if (!cache || kept?.ttlMs !== cache.ttlMs || kept.sinceMs < cache.createdAt.getTime()) return null;
  const { clusterId, queryId } = cache;
  const toMs = Date.now();
  // The first TTL is spent filling, and the forecast is of the steady state.
  const fromMs = Math.max(cache.changedAt.getTime() + Math.max(cache.ttlMs, 5000), toMs - OUTCOME_MS);
  const measures =
    fromMs < toMs ? await readQueryMeasures(store.pool, { clusterId, fromMs, toMs, queryIds: [queryId] }) : null;
  const measured = measures?.queries.get(queryId);
  const { hitRatio = null, cpuSavedCores = null } = measured ? figuresOf(measured) : {};
  return { ...kept, measured: { hitRatio, cpuSavedCores, from: new Date(measures?.fromMs ?? fromMs).toISOString() } };
}

function describeStaleness(writesPerSecond: number | null, ttlMs: number): string {
  const age = `a read may be ${formatDuration(ttlMs)} old`;
  if (writesPerSecond === null) return `Writes to its tables are not measured; ${age}.`;
  if (writesPerSecond === 0) return `Its tables have not changed lately; when they do, ${age}.`;
  const rate = writesPerSecond >= 10 ? whole(writesPerSecond) : Number(writesPerSecond.toPrecision(2));
  return `Its tables change ${rate} rows a second; ${age}.`;
}

export const forecastProcedures = {
  forecast: viewerProcedure
    .meta(operation("GET", "/queries/{id}/forecast", "Forecast a cache with one TTL"))
    .input(
      byId.extend({
        ttl: duration
          .pipe(z.number().min(1, "must be above zero"))
          .optional()
          .describe("Such as 30s. The default is the suggested TTL"),
      }),
    )
    .output(
      prediction.extend({
        hitRatio: figure,
        low: figure,
        high: figure,
        basis: z.string().describe("What the figures rest on, or why there are none"),
        writesPerSecond: figure.describe("Rows written to the tables that it reads"),
        staleness: z.string(),
      }),
    )
    .query(async ({ ctx: { store }, input }) => {
      const { forecast, basis, clusterId } = await readAdvised(store, input.id);
      const ttlMs = input.ttl ?? (await readDefaultTtlMs(store.prisma, clusterId, input.id));
      const writesPerSecond = forecast?.writesPerSecond ?? null;
      const figures = forecast?.curve
        ? valueAt(forecast, pointAt(forecast.curve, ttlMs))
        : { ttlMs, hitRatio: null, low: null, high: null, cpuSavedCores: null, timeSavedCores: null };
      return { ...figures, basis, writesPerSecond, staleness: describeStaleness(writesPerSecond, ttlMs) };
    }),

  advice: viewerProcedure
    .meta(operation("GET", "/queries/{id}/advice", "Forecast every TTL, and suggest one"))
    .input(byId)
    .output(
      z.object({
        curve: z.array(prediction).describe("Empty until there is evidence"),
        basis: z.string(),
        suggested: prediction.nullable().describe("The shortest TTL that earns most of the gain within the limit"),
        stalenessLimitMs: z.number(),
        outcome: outcome.nullable().describe("What its cache was expected to do, and what it has done"),
        successorId: z.number().nullable().describe("With the diagnosis query-changed: where to move the cache"),
      }),
    )
    .query(async ({ ctx: { store }, input }) => {
      const advised = await readAdvised(store, input.id);
      const { forecast, basis, cache, successorId = null } = advised;
      const { stalenessLimitMs } = await readAdvisorSettings(store.prisma, advised.clusterId);
      return {
        curve: forecast?.curve?.map((point) => valueAt(forecast, point)) ?? [],
        basis,
        suggested: opportunityOf(forecast, stalenessLimitMs),
        stalenessLimitMs,
        outcome: await outcomeOf(store, advised),
        successorId: cache?.diagnosis.some(({ code }) => code === "query-changed") ? successorId : null,
      };
    }),
};

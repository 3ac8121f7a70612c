import { setImmediate as breathe } from "node:timers/promises";
import { pointAt } from "@cachedeck/core/advisor/forecast/curve";
import {
  type Forecast,
  type KeptForecast,
  lifetimeOf,
  type Outlook,
  outlookOf,
} from "@cachedeck/core/advisor/forecast/forecast";
import { FORECAST_FRESH_MS, valueAt } from "@cachedeck/core/advisor/ranking";
import type { EntryTraits } from "@cachedeck/core/advisor/sample";
import type { EngineName } from "@cachedeck/core/fleet/node";
import { targetsOf } from "@cachedeck/core/fleet/topology";
import { costUsOf } from "@cachedeck/core/history/figures";
import type { QueryCounts } from "@cachedeck/core/history/sample";
import { analyseStatement } from "@cachedeck/core/safety/statement";
import { verdictOf } from "@cachedeck/core/safety/verdict";
import { findAdvice, saveAdvice, saveForecasts } from "@cachedeck/db/advisor/stored";
import { readTraffic, type Traffic } from "@cachedeck/db/advisor/traffic";
import { findQueries } from "@cachedeck/db/caches/stored";
import type { ClusterContext, Round } from "../cluster/task.ts";
import type { LiveCache } from "./diagnostician.ts";
import { entryTraitsOf } from "./proxies.ts";
import { HORIZON_MS, type SampleBook } from "./sample-book.ts";

type Subject = Awaited<ReturnType<typeof findQueries>>[number];

/** The queries that get a forecast: those that cost the backends most, and those with a cache. */
const MAX_QUERIES = 300;
/** A pass over them is followed by a rest this many times as long for each cluster held, within these bounds. */
const REST_FACTOR = 30;
const MAX_REST_MS = FORECAST_FRESH_MS * 0.8;
const MIN_REST_POLLS = 1.5;
/** The share of a proxy's traffic count that one round keeps. */
const TRAFFIC_MEMORY = 0.95;

const NOT_SAMPLED: Outlook = {
  curve: null,
  basis: "No backend is sampled. Connect the cluster's MySQL servers with sampling on.",
  waiting: false,
};

/** Keeps a forecast for each of a cluster's costliest queries. */
export class Forecaster {
  /** The clusters of one control service share one budget. */
  static #running = 0;
  readonly #context: ClusterContext;
  readonly #book: SampleBook;
  readonly #queriesByNode = new Map<number, number>();
  readonly #keptRevisions = new Map<number, number>();
  /** When each cache was last seen on its way to the nodes. */
  readonly #applyingAtMs = new Map<number, number>();
  #dueAtMs = 0;

  constructor(context: ClusterContext, book: SampleBook) {
    this.#context = context;
    this.#book = book;
    Forecaster.#running += 1;
    context.signal.addEventListener("abort", () => Forecaster.#running--, { once: true });
  }

  async update({ atMs, batches }: Round, caches: readonly LiveCache[]): Promise<void> {
    for (const { nodeId, counters } of batches.flatMap(({ nodes }) => nodes)) {
      this.#queriesByNode.set(
        nodeId,
        (this.#queriesByNode.get(nodeId) ?? 0) * TRAFFIC_MEMORY + (counters.queries ?? 0),
      );
    }
    for (const { queryId, state } of caches) if (state === "applying") this.#applyingAtMs.set(queryId, Date.now());
    // First, while the forecasts are still those that the caches were made on.
    for (const cache of caches) await this.#keep(cache);
    if (atMs < this.#dueAtMs) return;
    const cpu = process.cpuUsage();
    await this.#forecastAll(atMs, caches);
    const { user, system } = process.cpuUsage(cpu);
    const restMs = Math.min(MAX_REST_MS, ((user + system) / 1000) * REST_FACTOR * Forecaster.#running);
    this.#dueAtMs = atMs + Math.max(restMs, MIN_REST_POLLS * this.#context.pollIntervalMs);
  }

  async #keep(cache: LiveCache): Promise<void> {
    const { prisma } = this.#context.store;
    const { queryId, ttlMs, revision } = cache;
    if (this.#keptRevisions.get(queryId) === revision) return;
    const { kept, forecast } = (await findAdvice(prisma, { queryId })).get(queryId) ?? {};
    if (kept?.ttlMs !== ttlMs || kept.sinceMs < cache.createdAt.getTime()) {
      const point = forecast?.curve && cache.kind === "ttl" ? valueAt(forecast, pointAt(forecast.curve, ttlMs)) : null;
      const expected: KeptForecast["expected"] = point && {
        hitRatio: point.hitRatio,
        low: point.low,
        high: point.high,
        cpuSavedCores: point.cpuSavedCores,
      };
      await saveAdvice(prisma, cache, { kept: { ttlMs, sinceMs: cache.changedAt.getTime(), expected } });
    }
    this.#keptRevisions.set(queryId, revision);
  }

  async #forecastAll(toMs: number, caches: readonly LiveCache[]): Promise<void> {
    const { store, clusterId, signal } = this.#context;
    const fromMs = this.#book.sinceMs ?? toMs - HORIZON_MS;
    const traffic = await readTraffic(store.pool, { clusterId, fromMs, toMs });
    const costliest = [...traffic.counts]
      .filter(([, { calls }]) => calls > 0)
      .sort(([, a], [, b]) => b.backendTimeUs - a.backendTimeUs || b.calls - a.calls)
      .map(([id]) => id);
    const cacheable = await store.prisma.query.findMany({
      where: { id: { in: costliest.slice(0, MAX_QUERIES * 10) }, proxied: true, verdict: { not: "unsafe" } },
      select: { id: true, variants: { where: { prepared: true }, select: { engine: true } } },
    });
    const preparedOn = new Map(cacheable.map(({ id, variants }) => [id, variants.map(({ engine }) => engine)]));
    const ids = [
      ...costliest.filter((id) => preparedOn.has(id)).slice(0, MAX_QUERIES),
      ...caches.map(({ queryId }) => queryId),
    ];
    const before = await findAdvice(store.prisma, { queryId: { in: ids } });
    const entryTraits = new Map<EngineName, EntryTraits | null>();
    for (const [engine, nodes] of Map.groupBy(this.#context.nodes(), (node) => node.engine)) {
      entryTraits.set(engine, nodes.some(({ profile }) => profile?.traits) ? await entryTraitsOf(nodes) : null);
    }

    const forecasts = new Map<number, Forecast>();
    for (const query of await findQueries(store.prisma, { id: { in: ids } })) {
      if (signal.aborted) return;
      const pass = { fromMs, toMs, traffic, entryTraits, preparedOn: preparedOn.get(query.id) ?? [] };
      const forecast = await this.#forecast(query, before.get(query.id)?.forecast ?? null, pass);
      if (forecast) forecasts.set(query.id, forecast);
      await breathe();
    }
    if (forecasts.size > 0) await saveForecasts(store.pool, clusterId, forecasts);
  }

  async #forecast(query: Subject, previous: Forecast | null, pass: Pass): Promise<Forecast | null> {
    const { store, clusterId, pollIntervalMs } = this.#context;
    const { toMs } = pass;
    const cache = query.cache?.wanted === "on" && query.cache.state !== "paused" ? query.cache : null;
    const engine = cache?.engine ?? query.options[0]?.engine;
    if (!engine || cache?.kind === "deep") return null;
    const targets = targetsOf(cache ?? { engine, nodeIds: [], excludedNodeIds: [] }, this.#context.nodes());
    const profile = targets.find((node) => node.profile?.traits)?.profile;
    const entryTraits = pass.entryTraits.get(engine);
    if (!profile?.traits || !entryTraits) return null;

    // After a change the nodes need a moment, and a cache needs a TTL to fill.
    const changedAtMs = Math.max(query.cache?.changedAt.getTime() ?? 0, this.#applyingAtMs.get(query.id) ?? 0);
    const steadyFromMs = query.cache ? changedAtMs + 2 * pollIntervalMs + (cache?.ttlMs ?? 0) : 0;
    if (steadyFromMs >= toMs) return previous && { ...previous, atMs: toMs };
    const fromMs = Math.max(pass.fromMs, steadyFromMs);
    const traffic =
      fromMs === pass.fromMs
        ? pass.traffic
        : await readTraffic(store.pool, { clusterId, fromMs, toMs, queryIds: [query.id] });
    const counts = traffic.counts.get(query.id);
    const periodMs = Math.min(traffic.polledMs, toMs - query.firstSeenAt.getTime() + pollIntervalMs);
    if (!counts || periodMs <= 0) return previous && { ...previous, atMs: toMs, callsPerSecond: 0 };

    const loads = targets.map(({ id }) => this.#queriesByNode.get(id) ?? 0).filter((load) => load >= 1);
    const totalLoad = loads.reduce((sum, load) => sum + load, 0);
    const outlook =
      this.#book.sinceMs === null
        ? NOT_SAMPLED
        : outlookOf({
            sampling: this.#book.samplingOf(query.id, Math.max(fromMs, toMs - periodMs)),
            counts,
            periodMs,
            cache: cache && lifetimeOf(cache.ttlMs, cache.refreshMs, profile.traits),
            accounts: profile.traits.sharesAcrossAccounts ? null : (cache?.accounts ?? oneClickAccounts(query)),
            prepared: pass.preparedOn.includes(engine),
            product: profile.product,
            traits: profile.traits,
            ...entryTraits,
            shares: loads.length > 0 ? loads.map((load) => load / totalLoad) : [1],
            proxiesDistinct: this.#book.clientHosts >= loads.length,
          });
    const { curve, basis, waiting } = outlook.waiting && previous?.curve ? previous : outlook;
    return {
      curve,
      basis,
      waiting,
      atMs: toMs,
      callsPerSecond: (counts.calls * 1000) / periodMs,
      ...costsOf(counts, previous),
      writesPerSecond: this.#book.writesPerSecond(analyseStatement(query.text, { schema: query.schema }).tables),
    };
  }
}

interface Pass {
  fromMs: number;
  toMs: number;
  traffic: Traffic;
  entryTraits: ReadonlyMap<EngineName, EntryTraits | null>;
  /** The engines that have seen the query prepared. */
  preparedOn: readonly string[];
}

function oneClickAccounts({ options: [option] }: Subject): string[] {
  const covered = option?.variants.filter(({ reasons }) => verdictOf(reasons) === option.verdict) ?? [];
  return covered.flatMap(({ account }) => account ?? []);
}

/** While nothing misses, the last measured cost stands. */
function costsOf(counts: QueryCounts, previous: Forecast | null): Pick<Forecast, "cpuUs" | "timeUs"> {
  if (counts.executions === 0) return { cpuUs: previous?.cpuUs ?? null, timeUs: previous?.timeUs ?? null };
  return { cpuUs: costUsOf(counts), timeUs: counts.backendTimeUs / counts.executions };
}

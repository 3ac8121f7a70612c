import { setImmediate as breathe } from "node:timers/promises";
import type { Forecast, Outlook } from "@cachedeck/core/advisor/forecast/forecast";
import { lifetimeOf, outlookOf } from "@cachedeck/core/advisor/forecast/outlook";
import type { EntryTraits } from "@cachedeck/core/advisor/sample";
import type { EngineName } from "@cachedeck/core/fleet/node";
import { targetsOf } from "@cachedeck/core/fleet/topology";
import { costUsOf } from "@cachedeck/core/history/figures";
import type { QueryCounts } from "@cachedeck/core/history/sample";
import { analyseStatement } from "@cachedeck/core/safety/statement";
import { verdictOf } from "@cachedeck/core/safety/verdict";
import { findAdvice, saveForecasts } from "@cachedeck/db/advisor/stored";
import { readTraffic, type Traffic } from "@cachedeck/db/advisor/traffic";
import { findQueries } from "@cachedeck/db/caches/stored";
import type { ClusterContext, Round } from "../cluster/task.ts";
import type { LiveCache } from "./live-cache.ts";
import { entryTraitsOf } from "./proxies.ts";
import { ProxyLoads } from "./proxy-loads.ts";
import { HORIZON_MS, type SampleBook } from "./sample-book.ts";

type Subject = Awaited<ReturnType<typeof findQueries>>[number];

/** What reading from the store and writing to it cost this process, as profiled. */
const STORE_COST_MS = { pass: 10, query: 0.5, ownPeriod: 2 };

const NOT_SAMPLED: Outlook = {
  curve: null,
  basis: "No backend is sampled. Connect the cluster's MySQL servers with sampling on.",
  waiting: false,
};

/** Makes and stores forecasts for a cluster's queries. */
export class Forecaster {
  readonly #context: ClusterContext;
  readonly #book: SampleBook;
  readonly #loads = new ProxyLoads();
  /** When each cache was last seen on its way to the nodes. */
  readonly #applyingAtMs = new Map<number, number>();

  constructor(context: ClusterContext, book: SampleBook) {
    this.#context = context;
    this.#book = book;
  }

  observe(round: Round, caches: readonly LiveCache[]): void {
    this.#loads.observe(round);
    for (const { queryId, state } of caches) if (state === "applying") this.#applyingAtMs.set(queryId, Date.now());
  }

  /** Returns the CPU time that it took, in milliseconds. */
  async forecast(queryIds: number[], toMs: number): Promise<number> {
    if (queryIds.length === 0) return 0;
    const { store, clusterId, signal } = this.#context;
    const fromMs = this.#book.sinceMs ?? toMs - HORIZON_MS;
    const traffic = await readTraffic(store.pool, { clusterId, fromMs, toMs, queryIds });
    const before = await findAdvice(store.prisma, { queryId: { in: queryIds } });
    const prepared = await store.prisma.variant.findMany({
      where: { queryId: { in: queryIds }, prepared: true },
      select: { queryId: true, engine: true },
    });
    const entryTraits = new Map<EngineName, EntryTraits | null>();
    for (const [engine, nodes] of Map.groupBy(this.#context.nodes(), (node) => node.engine)) {
      entryTraits.set(engine, nodes.some(({ profile }) => profile?.traits) ? await entryTraitsOf(nodes) : null);
    }

    const pass: Pass = { fromMs, toMs, traffic, entryTraits, prepared, costMs: STORE_COST_MS.pass };
    const forecasts = new Map<number, Forecast>();
    for (const query of await findQueries(store.prisma, { id: { in: queryIds } })) {
      if (signal.aborted) return 0;
      const forecast = await this.#forecast(query, before.get(query.id)?.forecast ?? null, pass);
      if (forecast) forecasts.set(query.id, forecast);
      await breathe();
    }
    if (forecasts.size > 0) await saveForecasts(store.pool, clusterId, forecasts);
    return pass.costMs + queryIds.length * STORE_COST_MS.query;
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
    let { traffic } = pass;
    if (fromMs > pass.fromMs) {
      traffic = await readTraffic(store.pool, { clusterId, fromMs, toMs, queryIds: [query.id] });
      pass.costMs += STORE_COST_MS.ownPeriod;
    }
    const counts = traffic.counts.get(query.id);
    const periodMs = Math.min(traffic.polledMs, toMs - query.firstSeenAt.getTime() + pollIntervalMs);
    if (!counts || periodMs <= 0) return previous && { ...previous, atMs: toMs, callsPerSecond: 0 };

    const cpu = process.threadCpuUsage();
    const proxies = this.#loads.among(
      targets.map(({ id }) => id),
      entryTraits.purge,
    );
    const outlook =
      this.#book.sinceMs === null
        ? NOT_SAMPLED
        : outlookOf({
            sampling: this.#book.samplingOf(query.id, Math.max(fromMs, toMs - periodMs)),
            counts,
            periodMs,
            cache: cache && lifetimeOf(cache.ttlMs, cache.refreshMs, profile.traits),
            earlier: previous?.earlier === undefined ? (previous?.curve ?? null) : previous.earlier,
            accounts: profile.traits.sharesAcrossAccounts ? null : (cache?.accounts ?? oneClickAccounts(query)),
            prepared: pass.prepared.some((variant) => variant.queryId === query.id && variant.engine === engine),
            product: profile.product,
            traits: profile.traits,
            ...entryTraits,
            proxies,
            proxiesDistinct: this.#book.clientHosts >= proxies.length,
          });
    const { tables } = analyseStatement(query.text, { schema: query.schema });
    const { user, system } = process.threadCpuUsage(cpu);
    pass.costMs += (user + system) / 1000;
    return {
      ...(outlook.waiting && previous?.curve ? previous : outlook),
      atMs: toMs,
      callsPerSecond: (counts.calls * 1000) / periodMs,
      ...costsOf(counts, previous),
      writesPerSecond: this.#book.writesPerSecond(tables),
    };
  }
}

interface Pass {
  fromMs: number;
  toMs: number;
  traffic: Traffic;
  entryTraits: ReadonlyMap<EngineName, EntryTraits | null>;
  /** The variants that engines have seen prepared. */
  prepared: readonly { queryId: number | null; engine: string }[];
  costMs: number;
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

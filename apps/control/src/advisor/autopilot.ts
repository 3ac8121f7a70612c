import { isDeepStrictEqual } from "node:util";
import {
  type Action,
  type Candidate,
  COOL_OFF_MS,
  dueActions,
  type OwnCache,
  planAutopilot,
  type Waiting,
} from "@cachedeck/core/advisor/autopilot";
import { FORECAST_FRESH_MS } from "@cachedeck/core/advisor/ranking";
import type { CacheSpec } from "@cachedeck/core/caches/cache";
import { isRefusal } from "@cachedeck/core/caches/refusal";
import { IN_PLACE } from "@cachedeck/core/caches/state";
import { conflict } from "@cachedeck/core/fleet/problems";
import { formatDuration } from "@cachedeck/core/time/duration";
import { findAdvice, readAdvisorSettings } from "@cachedeck/db/advisor/stored";
import { readTraffic } from "@cachedeck/db/advisor/traffic";
import { type CacheSituation, changeCache, decideRequest, existingSpec } from "@cachedeck/db/caches/change";
import { findQueries, specOf } from "@cachedeck/db/caches/stored";
import { type Actor, recordEvent } from "@cachedeck/db/events";
import { toJson } from "@cachedeck/db/json";
import type { ClusterContext } from "../cluster/task.ts";

const AUTOPILOT: Actor = { name: "Autopilot", via: "control" };
const CREATE_AFTER_POLLS = 6;
const EARNINGS_MS = 600_000;
/** What surveying one query costs this process, as profiled. */
const QUERY_COST_MS = 0.3;

interface Survey {
  own: OwnCache[];
  candidates: Candidate[];
  /** Each cache as it was when the plan was made. */
  specs: Map<number, CacheSpec | null>;
}

/** Creates, retunes and retires caches of its own, where a cluster's admins have asked for that. */
export class Autopilot {
  readonly #context: ClusterContext;
  #waiting: Waiting = new Map();

  constructor(context: ClusterContext) {
    this.#context = context;
  }

  /** Returns the CPU time that it took, in milliseconds. */
  async fly(nowMs: number): Promise<number> {
    const { store, clusterId, pollIntervalMs } = this.#context;
    const { autopilot, limits, stalenessLimitMs, plan: stored } = await readAdvisorSettings(store.prisma, clusterId);
    const cluster = autopilot === "off" ? null : await store.prisma.cluster.findUnique({ where: { id: clusterId } });
    const survey = cluster && !cluster.cachesPaused ? await this.#survey(nowMs) : null;
    const maxTtlMs = Math.min(limits.maxTtlMs, stalenessLimitMs);
    const plan = survey ? planAutopilot(survey.own, survey.candidates, { ...limits, maxTtlMs }) : [];
    const { due, waiting } = dueActions(plan, this.#waiting, nowMs, CREATE_AFTER_POLLS * pollIntervalMs);
    this.#waiting = waiting;
    if (!isDeepStrictEqual(plan, stored)) {
      await store.prisma.advisorSettings.updateMany({ where: { clusterId }, data: { plan: toJson(plan) } });
    }
    for (const action of due) {
      if (autopilot === "on" && !cluster?.observeOnly)
        await this.#take(action, survey?.specs.get(action.queryId) ?? null);
      else await this.#propose(action, nowMs);
    }
    return (survey?.specs.size ?? 0) * QUERY_COST_MS;
  }

  async #survey(nowMs: number): Promise<Survey> {
    const { store, clusterId } = this.#context;
    const advice = await findAdvice(store.prisma, {
      clusterId,
      forecast: { path: ["atMs"], gt: nowMs - FORECAST_FRESH_MS },
    });
    const queries = await findQueries(store.prisma, {
      clusterId,
      OR: [{ id: { in: [...advice.keys()] } }, { cache: { owner: AUTOPILOT.name, wanted: "on" } }],
    });
    const touches = await store.prisma.event.groupBy({
      by: ["queryId"],
      where: {
        queryId: { in: queries.filter(({ cache }) => cache).map(({ id }) => id) },
        kind: { startsWith: "cache." },
        via: { not: "control" },
      },
    });
    const touched = new Set(touches.map(({ queryId }) => queryId));
    const free = queries.filter(({ id, cache }) => !cache || (cache.owner === AUTOPILOT.name && !touched.has(id)));
    const queryIds = free.filter(({ cache }) => cache?.wanted === "on").map(({ id }) => id);
    const traffic = await readTraffic(store.pool, { clusterId, fromMs: nowMs - EARNINGS_MS, toMs: nowMs, queryIds });
    const allUp = this.#context.nodes().every(({ health }) => health === "up");

    const survey: Survey = { own: [], candidates: [], specs: new Map() };
    for (const { id: queryId, schema, text, cache, options } of free) {
      const forecast = advice.get(queryId)?.forecast ?? null;
      survey.specs.set(queryId, cache && specOf(cache));
      if (cache?.wanted === "on") {
        const { hits = 0, refreshes = 0 } = traffic.counts.get(queryId) ?? {};
        const costUs = hits === 0 ? 0 : (forecast?.cpuUs ?? forecast?.timeUs ?? null);
        const periodMs = Math.min(traffic.polledMs, nowMs - cache.createdAt.getTime());
        const judged = allUp && IN_PLACE.includes(cache.state) && costUs !== null && periodMs > 0;
        const earnedCores = judged ? (Math.max(0, hits - refreshes) * costUs) / (periodMs * 1000) : null;
        survey.own.push({ queryId, schema, text, forecast, ttlMs: cache.ttlMs, earnedCores });
        continue;
      }
      const [option] = options;
      const rested = !cache || (cache.wanted === "removed" && nowMs - cache.changedAt.getTime() > COOL_OFF_MS);
      if (rested && option?.verdict === "safe" && option.kind === "ttl")
        survey.candidates.push({ queryId, schema, text, forecast });
    }
    return survey;
  }

  async #take({ queryId, ttlMs, reason }: Action, seen: CacheSpec | null): Promise<void> {
    const { store, log } = this.#context;
    function decide(situation: CacheSituation): CacheSpec {
      if (!isDeepStrictEqual(situation.current, seen)) throw conflict("The cache has just been changed.", "");
      return ttlMs === null ? { ...existingSpec(situation), wanted: "removed" } : decideRequest({ ttlMs }, situation);
    }
    try {
      await changeCache(store, AUTOPILOT, queryId, decide, { reason });
    } catch (error) {
      if (!isRefusal(error)) throw error;
      log.debug({ queryId, why: error.message }, "autopilot's change was refused");
    }
  }

  /** A dry run logs each intention once a day. */
  async #propose({ kind, queryId, ttlMs, reason }: Action, nowMs: number): Promise<void> {
    const { store, clusterId } = this.#context;
    const eventKind = `autopilot.would-${kind}`;
    const where = { queryId, kind: eventKind, at: { gt: new Date(nowMs - COOL_OFF_MS) } };
    if ((await store.prisma.event.count({ where })) > 0) return;
    const summary = `Dry run: would ${kind} the cache${ttlMs === null ? "" : `, TTL ${formatDuration(ttlMs)}`}: ${reason}`;
    await recordEvent(store.prisma, AUTOPILOT, { kind: eventKind, summary, clusterId, queryId });
  }
}

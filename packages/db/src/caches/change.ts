import { isDeepStrictEqual } from "node:util";
import type { CacheSpec, CacheWish, NodeCacheState } from "@cachedeck/core/caches/cache";
import { type CacheRequest, type CacheSetting, checkSpec, specFor } from "@cachedeck/core/caches/request";
import { summariseChange } from "@cachedeck/core/caches/summary";
import { conflict, notFound, observeOnly } from "@cachedeck/core/fleet/problems";
import { readDefaultTtlMs } from "../advisor/stored.ts";
import { type Actor, recordEvent } from "../events.ts";
import { findNodes } from "../fleet/nodes.ts";
import { toJson } from "../json.ts";
import type { Entities, Store } from "../store.ts";
import { type Adoption, findQueries, readAcceptedByAccount, specOf } from "./stored.ts";

export interface CacheSituation {
  clusterId: number;
  current: CacheSpec | null;
  nodeStates: NodeCacheState[];
  setting: CacheSetting;
}

export interface ChangeNotes {
  /** Added to the summary in the activity log. */
  reason?: string;
  adoptions?: Adoption[];
}

/** The event to pass to `undoChange`, or `null` if the cache was as asked already. */
export type ChangeId = number | null;

/** Throws for a cluster that is observe-only. */
export async function readSituation(entities: Entities, queryId: number): Promise<CacheSituation> {
  const [query] = await findQueries(entities, { id: queryId });
  if (!query) throw notFound(`There is no query ${queryId}.`);
  const { clusterId, options, accounts, cache } = query;
  const cluster = await entities.cluster.findUniqueOrThrow({ where: { id: clusterId } });
  if (cluster.observeOnly) throw observeOnly(cluster.name);
  const nodes = await findNodes(entities, { clusterId });
  const defaultTtlMs = await readDefaultTtlMs(entities, clusterId, queryId);
  const acceptedByAccount = await readAcceptedByAccount(entities, clusterId);
  return {
    clusterId,
    current: cache && specOf(cache),
    nodeStates: cache?.nodeStates ?? [],
    setting: { options, accounts, nodes, acceptedByAccount, defaultTtlMs },
  };
}

/** The one way in which what is wanted of a cache changes. `decide` runs while no other change to it can. */
export async function changeCache(
  store: Store,
  actor: Actor,
  queryId: number,
  decide: (situation: CacheSituation) => CacheSpec,
  { reason, adoptions }: ChangeNotes = {},
): Promise<ChangeId> {
  const change = await store.prisma.$transaction(async (entities) => {
    await entities.$executeRaw`SELECT FROM "Query" WHERE id = ${queryId} FOR NO KEY UPDATE`;
    const situation = await readSituation(entities, queryId);
    const { clusterId, current: before } = situation;
    const after = decide(situation);
    if (isDeepStrictEqual(before, after) && !adoptions) return null;

    const { kind, summary } = summariseChange(before, after);
    const changedAt = new Date();
    const nodeStates = toJson(situation.nodeStates.map((node) => ({ ...node, state: "applying", problem: null })));
    const data = { ...after, changedAt, state: "applying", nodeStates, diagnosis: [] };
    const birth = {
      owner: actor.name,
      createdAt: changedAt,
      nodeStates: [],
      obstacles: [],
      adoptions: toJson(adoptions ?? []),
    };
    await entities.cache.upsert({
      where: { queryId },
      create: { ...data, ...birth, clusterId, queryId },
      update: { ...data, ...(kind === "cache.created" && birth), revision: { increment: 1 } },
    });
    const event = { kind, summary: reason ? `${summary}: ${reason}` : summary, clusterId, queryId, before, after };
    return { clusterId, eventId: await recordEvent(entities, actor, event) };
  });
  if (change) await store.signals.send({ topic: "wanted", clusterId: change.clusterId });
  return change?.eventId ?? null;
}

/** The checked spec for a request. Throws `RefusedError` when it is not safe. */
export function decideRequest(request: CacheRequest, { current, setting }: CacheSituation): CacheSpec {
  const spec = specFor(request, current, setting, Date.now());
  checkSpec(spec, setting, request.accounts);
  return spec;
}

/** As `decideRequest`, for a query that must have no cache yet. */
export function decideNew(request: CacheRequest, situation: CacheSituation): CacheSpec {
  if (situation.current && situation.current.wanted !== "removed") {
    throw conflict("That query has a cache already.", "Change that one, or remove it first.");
  }
  return decideRequest(request, situation);
}

/** Creates or retunes. */
export function setCache(
  store: Store,
  actor: Actor,
  queryId: number,
  request: CacheRequest,
  notes?: ChangeNotes,
): Promise<ChangeId> {
  return changeCache(store, actor, queryId, (situation) => decideRequest(request, situation), notes);
}

export function existingSpec({ current }: CacheSituation): CacheSpec {
  if (current && current.wanted !== "removed") return current;
  throw notFound("This query has no cache.", "Create one first.");
}

/** Pauses, resumes, withdraws or removes. Resuming passes the safety check again. */
export function setWish(
  store: Store,
  actor: Actor,
  queryId: number,
  wanted: CacheWish,
  notes?: ChangeNotes,
): Promise<ChangeId> {
  function decide(situation: CacheSituation): CacheSpec {
    const spec = { ...existingSpec(situation), wanted };
    if (wanted === "on") checkSpec(spec, situation.setting);
    return spec;
  }
  return changeCache(store, actor, queryId, decide, notes);
}

/** Puts a cache back as it was before one change, unless it has changed again since. */
export async function undoChange(store: Store, actor: Actor, eventId: number): Promise<ChangeId> {
  const event = await store.prisma.event.findUnique({ where: { id: eventId } });
  if (!event?.queryId || !event.after || !event.kind.startsWith("cache.")) {
    throw notFound(`Event ${eventId} is not a change to a cache.`, "Only those can be undone.");
  }
  const before = event.before as CacheSpec | null;
  const adopted = { queryId: event.queryId, adoptions: { not: [] } };
  if (event.kind === "cache.created" && (await store.prisma.cache.count({ where: adopted })) > 0) {
    throw conflict("An adoption cannot be undone: the original rule has been replaced.", "Remove the cache instead.");
  }
  function decide({ current, setting }: CacheSituation): CacheSpec {
    if (!current || !isDeepStrictEqual(current, event?.after)) {
      throw conflict("The cache has changed again since then.", "Change it directly instead.");
    }
    const spec: CacheSpec = before ?? { ...current, wanted: "removed" };
    if (spec.wanted === "on") checkSpec(spec, setting);
    return spec;
  }
  return changeCache(store, actor, event.queryId, decide, { reason: "undo" });
}

/** The incident switch. It leaves each cache's own settings as they are. */
export async function pauseCluster(store: Store, actor: Actor, clusterId: number, paused: boolean): Promise<void> {
  await store.prisma.$transaction(async (entities) => {
    const { count } = await entities.cluster.updateMany({
      where: { id: clusterId, cachesPaused: !paused },
      data: { cachesPaused: paused },
    });
    if (count === 0) return;
    await entities.cache.updateMany({
      where: { clusterId, wanted: "on" },
      data: { revision: { increment: 1 }, changedAt: new Date(), state: "applying", diagnosis: [] },
    });
    const word = paused ? "paused" : "resumed";
    await recordEvent(entities, actor, { kind: `cluster.${word}`, summary: `All caches ${word}`, clusterId });
  });
  await store.signals.send({ topic: "wanted", clusterId });
}

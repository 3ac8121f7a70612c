import { notFound } from "@cachedeck/core/fleet/problems";
import type { Change } from "@cachedeck/core/history/compare";
import { barsOf } from "@cachedeck/core/history/distribution";
import { figuresOf } from "@cachedeck/core/history/figures";
import { type ComparisonScope, findPeriodsAround, readComparison } from "@cachedeck/db/history/compare";
import type { Store } from "@cachedeck/db/store";
import { clusterNamed } from "../fleet/inputs.ts";
import { checkQueryIn, describeTotals } from "./charts.ts";
import { type CompareInput, checkPeriod, instantOf } from "./inputs.ts";
import type { Comparison } from "./outputs.ts";

const EVENT_LIST_LENGTH = 10;

async function compare(store: Store, cluster: string, scope: ComparisonScope, limit: number): Promise<Comparison> {
  const { before, after, movers, added, gone } = await readComparison(store.pool, scope);
  const shown = [...Object.values(movers), added, gone].flatMap((changes) => changes.slice(0, limit));
  const queries = await store.prisma.query.findMany({
    where: { id: { in: scope.queryId ? [scope.queryId] : shown.map(({ queryId }) => queryId) } },
    select: { id: true, schema: true, text: true },
  });
  const byId = new Map(queries.map((query) => [query.id, query]));
  const describe = (changes: Change[]): Comparison["added"] =>
    changes.slice(0, limit).map(({ queryId, ...sides }) => ({
      queryId,
      schema: byId.get(queryId)?.schema ?? "",
      text: byId.get(queryId)?.text ?? "",
      before: figuresOf(sides.before),
      after: figuresOf(sides.after),
    }));

  return {
    cluster,
    query: (scope.queryId && byId.get(scope.queryId)) || null,
    before: describeTotals(before),
    after: describeTotals(after),
    distribution: barsOf(before.distribution, after.distribution),
    movers: {
      calls: describe(movers.calls),
      hitRatio: describe(movers.hitRatio),
      p95: describe(movers.p95),
      cpu: describe(movers.cpu),
    },
    added: describe(added),
    gone: describe(gone),
    addedCount: added.length,
    goneCount: gone.length,
  };
}

export async function comparePeriods(store: Store, input: CompareInput): Promise<Comparison> {
  const nowMs = Date.now();
  const at = (field: `${"before" | "after"}${"From" | "To"}`): number => instantOf(field, input[field], nowMs);
  const before = checkPeriod({ fromMs: at("beforeFrom"), toMs: at("beforeTo") });
  const after = checkPeriod({ fromMs: at("afterFrom"), toMs: at("afterTo") });
  const cluster = await clusterNamed(store.prisma, input.name);
  await checkQueryIn(store.prisma, cluster.id, input.queryId);
  return compare(store, cluster.name, { clusterId: cluster.id, queryId: input.queryId, before, after }, input.limit);
}

/** Each side stops at the query's neighbouring cache change, so that it shows one setting only. */
export async function compareAroundEvent(store: Store, eventId: number): Promise<Comparison> {
  const event = await store.prisma.event.findUnique({ where: { id: eventId }, include: { cluster: true } });
  if (!event?.cluster) throw notFound(`There is no event ${eventId} on a cluster.`);
  const { at, cluster, queryId } = event;
  const neighbour = async (side: "lt" | "gt"): Promise<number | undefined> => {
    if (queryId === null) return undefined;
    const found = await store.prisma.event.findFirst({
      where: { queryId, kind: { startsWith: "cache." }, at: { [side]: at } },
      orderBy: { at: side === "lt" ? "desc" : "asc" },
      select: { at: true },
    });
    return found?.at.getTime();
  };
  const quiet = { fromMs: (await neighbour("lt")) ?? 0, toMs: (await neighbour("gt")) ?? Date.now() };
  const periods = await findPeriodsAround(store.pool, cluster.id, at.getTime(), quiet);
  const scope = { clusterId: cluster.id, queryId: queryId ?? undefined, ...periods };
  return compare(store, cluster.name, scope, EVENT_LIST_LENGTH);
}

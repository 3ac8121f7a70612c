import type { Action } from "@cachedeck/core/advisor/autopilot";
import type { Forecast, KeptForecast } from "@cachedeck/core/advisor/forecast/forecast";
import { FORECAST_FRESH_MS, opportunityOf } from "@cachedeck/core/advisor/ranking";
import { type AdvisorSettings, DEFAULT_SETTINGS } from "@cachedeck/core/advisor/settings";
import { DEFAULT_TTL_MS } from "@cachedeck/core/caches/cache";
import type { Advice, Prisma } from "../generated/client.ts";
import { type Typed, toJson } from "../json.ts";
import type { Entities, Sql } from "../store.ts";

export type StoredAdvice = Typed<Advice, { forecast: Forecast | null; kept: KeptForecast | null }>;

export async function readAdvisorSettings(
  entities: Entities,
  clusterId: number,
): Promise<AdvisorSettings & { plan: Action[] }> {
  const row = await entities.advisorSettings.findUnique({ where: { clusterId } });
  if (!row) return { ...DEFAULT_SETTINGS, plan: [] };
  return { ...(row.value as unknown as AdvisorSettings), plan: row.plan as unknown as Action[] };
}

export async function findAdvice(
  entities: Entities,
  where: Prisma.AdviceWhereInput,
): Promise<Map<number, StoredAdvice>> {
  const rows = (await entities.advice.findMany({ where })) as unknown as StoredAdvice[];
  return new Map(rows.map((row) => [row.queryId, row]));
}

/** The fresh forecasts of queries that could be cached and are not. */
export async function findUncachedForecasts(
  sql: Sql,
  clusterId: number,
  queryIds?: readonly number[],
): Promise<Map<number, Forecast>> {
  const { rows } = await sql.query<{ queryId: number; forecast: Forecast }>(
    `SELECT a."queryId", forecast FROM "Advice" a JOIN "Query" q ON q.id = a."queryId"
     WHERE a."clusterId" = $1 AND ($2::integer[] IS NULL OR a."queryId" = ANY($2))
       AND (forecast->>'atMs')::float8 > $3 AND verdict <> 'unsafe'
       AND NOT EXISTS (SELECT FROM "Cache" c WHERE c."queryId" = q.id AND wanted <> 'removed')`,
    [clusterId, queryIds, Date.now() - FORECAST_FRESH_MS],
  );
  return new Map(rows.map(({ queryId, forecast }) => [queryId, forecast]));
}

/** Those of the queries that a proxy has seen, and could cache. */
export async function findCacheableIds(sql: Sql, queryIds: readonly number[]): Promise<Set<number>> {
  const { rows } = await sql.query<{ ids: number[] }>(
    `SELECT to_json(ARRAY(SELECT id FROM "Query" WHERE id = ANY($1) AND proxied AND verdict <> 'unsafe')) AS ids`,
    [queryIds],
  );
  return new Set(rows[0]?.ids);
}

export async function saveForecasts(
  sql: Sql,
  clusterId: number,
  forecasts: ReadonlyMap<number, Forecast>,
): Promise<void> {
  await sql.query(
    `INSERT INTO "Advice" ("queryId", "clusterId", forecast) SELECT key::int, $1, value FROM jsonb_each($2)
     ON CONFLICT ("queryId") DO UPDATE SET forecast = excluded.forecast`,
    [clusterId, JSON.stringify(Object.fromEntries(forecasts))],
  );
}

export async function saveAdvice(
  entities: Entities,
  { clusterId, queryId }: Pick<Advice, "clusterId" | "queryId">,
  change: { kept: KeptForecast } | { successorId: number | null },
): Promise<void> {
  const data = "kept" in change ? { kept: toJson(change.kept) } : change;
  await entities.advice.upsert({ where: { queryId }, create: { clusterId, queryId, ...data }, update: data });
}

/** The TTL that one click gives a query's new cache. */
export async function readDefaultTtlMs(entities: Entities, clusterId: number, queryId: number): Promise<number> {
  const { stalenessLimitMs } = await readAdvisorSettings(entities, clusterId);
  const { forecast } = (await findAdvice(entities, { queryId })).get(queryId) ?? {};
  return opportunityOf(forecast, stalenessLimitMs)?.ttlMs ?? Math.min(DEFAULT_TTL_MS, stalenessLimitMs);
}

export async function deleteClusterAdvice(entities: Entities, clusterId: number): Promise<void> {
  await entities.advice.deleteMany({ where: { clusterId } });
  await entities.advisorSettings.deleteMany({ where: { clusterId } });
}

import type { AlertEnding, AlertKind, AlertReport } from "@cachedeck/core/alerts/alert";
import type { RuleMetric } from "@cachedeck/core/alerts/rule";
import { DAY_MS } from "@cachedeck/core/time/units";
import type { Alert, AlertRule, Prisma, Silence } from "../generated/client.ts";
import type { Typed } from "../json.ts";
import type { Entities } from "../store.ts";

export type StoredAlert = Typed<Alert, { kind: AlertKind; report: AlertReport; ending: AlertEnding | null }>;

export async function findAlerts(entities: Entities, args: Prisma.AlertFindManyArgs): Promise<StoredAlert[]> {
  return (await entities.alert.findMany(args)) as unknown as StoredAlert[];
}

export type StoredRule = Typed<AlertRule, { metric: RuleMetric }>;

export async function findRules(entities: Entities, where: Prisma.AlertRuleWhereInput): Promise<StoredRule[]> {
  return (await entities.alertRule.findMany({ where, orderBy: { name: "asc" } })) as StoredRule[];
}

export function findActiveSilences(entities: Entities, nowMs: number): Promise<Silence[]> {
  const now = new Date(nowMs);
  return entities.silence.findMany({ where: { startsAt: { lte: now }, endsAt: { gt: now } } });
}

const KEPT_MS = { alerts: 400 * DAY_MS, messages: 30 * DAY_MS };

/** Drops what is past its retention, and what belonged to a cluster that has been deleted. */
export async function pruneAlerts(entities: Entities, nowMs: number): Promise<void> {
  const old = { lt: new Date(nowMs - KEPT_MS.alerts) };
  await entities.alert.deleteMany({ where: { endedAt: old } });
  await entities.silence.deleteMany({ where: { endsAt: old } });
  await entities.outboxMessage.deleteMany({ where: { createdAt: { lt: new Date(nowMs - KEPT_MS.messages) } } });
  await entities.$executeRaw`
    WITH alerts AS (DELETE FROM "Alert" WHERE "clusterId" NOT IN (SELECT id FROM "Cluster")),
      memories AS (DELETE FROM "AlertMemory" WHERE "clusterId" NOT IN (SELECT id FROM "Cluster")),
      rules AS (DELETE FROM "AlertRule" WHERE "clusterId" IS NOT NULL AND "clusterId" NOT IN (SELECT id FROM "Cluster"))
    DELETE FROM "Silence" WHERE "clusterId" IS NOT NULL AND "clusterId" NOT IN (SELECT id FROM "Cluster")`;
}

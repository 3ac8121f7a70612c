import { isRatio, RULE_METRICS } from "@cachedeck/core/alerts/rule";
import type { Sql } from "../store.ts";

/** Since when each query has had an open alert about its hit ratio, built in or by a rule. */
export async function findHitRatioAlerts(sql: Sql, clusterId: number): Promise<Map<number, number>> {
  const { rows } = await sql.query<{ queryId: number; since: Date }>(
    `SELECT a."queryId", min(since) AS since FROM "Alert" a LEFT JOIN "AlertRule" r ON r.id = a."ruleId"
     WHERE a."clusterId" = $1 AND "endedAt" IS NULL AND a."queryId" IS NOT NULL
       AND (a.kind = 'hit-ratio' OR r.metric = ANY($2))
     GROUP BY 1`,
    [clusterId, RULE_METRICS.filter(isRatio)],
  );
  return new Map(rows.map(({ queryId, since }) => [queryId, since.getTime()]));
}

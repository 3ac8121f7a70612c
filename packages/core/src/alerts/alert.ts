import { z } from "zod";

export const ALERT_KINDS = [
  "withdrawal-blocked",
  "node-down",
  "withdrawn",
  "replication-stopped",
  "hit-ratio",
  "drift",
  "rule",
] as const;
/** In the order that a message lists them: causes before their effects. */
export type AlertKind = (typeof ALERT_KINDS)[number];

export const ALERT_ENDINGS = ["recovered", "changed", "accepted"] as const;
export type AlertEnding = (typeof ALERT_ENDINGS)[number];

/** What an alert says, fixed when it fires. Every string is plain text. */
export const alertReport = z.object({
  title: z.string(),
  /** The title once it has recovered. */
  recoveredTitle: z.string(),
  summary: z.string(),
  cluster: z.string(),
  sql: z.string().nullable(),
  causes: z.array(z.string()),
  extraLoad: z.string().nullable(),
  /** Hit ratios, oldest first. */
  chart: z.array(z.object({ atMs: z.number(), ratio: z.number() })),
});
export type AlertReport = z.infer<typeof alertReport>;

export interface AlertSubject {
  kind: AlertKind;
  queryId: number | null;
  nodeId: number | null;
  ruleId: number | null;
}

export interface Trouble extends AlertSubject {
  sinceMs: number;
  report: AlertReport;
}

/**
 * What one round says about one condition. "unknown" leaves an alert as it is. A condition that is not judged at all
 * has been changed or removed on purpose, and its alert ends without a word.
 */
export type Judgement = Trouble | "ok" | "unknown";

const LEAD_IN_MS = 10 * 60_000;

/** The view that shows an alert, from shortly before it began. */
export function alertPath(alert: Pick<Trouble, "queryId" | "nodeId" | "sinceMs"> & { endedMs: number | null }): string {
  const { queryId, nodeId, sinceMs, endedMs } = alert;
  if (nodeId !== null) return `/fleet/${nodeId}`;
  const from = new Date(sinceMs - LEAD_IN_MS).toISOString();
  const to = endedMs === null ? "now" : new Date(endedMs).toISOString();
  return `/queries/${queryId}?from=${from}&to=${to}`;
}

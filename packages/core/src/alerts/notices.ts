import { ALERT_KINDS, type AlertReport, type AlertSubject } from "./alert.ts";

export interface TrackedAlert extends AlertSubject {
  id: number;
  clusterId: number;
  since: Date;
  notifiedAt: Date | null;
  endedAt: Date | null;
  owesRecovery: boolean;
  acknowledgedAt: Date | null;
}

export interface SilenceScope {
  clusterId: number | null;
  queryId: number | null;
  nodeId: number | null;
}

export function isSilenced(alert: SilenceScope, silences: readonly SilenceScope[]): boolean {
  return silences.some((silence) =>
    (["clusterId", "queryId", "nodeId"] as const).every((id) => silence[id] === null || silence[id] === alert[id]),
  );
}

/** Alerts that begin this close together are taken for one outage. */
const SAME_OUTAGE_MS = 60_000;
/** How long an outage's message still speaks for its other alerts after its own has ended. */
export const AFTERMATH_MS = 2 * 60_000;
const RECOVERY_WAIT_MS = 60_000;

function explains(cause: TrackedAlert, effect: TrackedAlert): boolean {
  if (cause.ruleId !== effect.ruleId || effect.kind === "withdrawal-blocked") return false;
  if (Math.abs(cause.since.getTime() - effect.since.getTime()) > SAME_OUTAGE_MS) return false;
  // The same thing breaking again is news.
  if (cause.kind === effect.kind) return cause.queryId !== effect.queryId || cause.nodeId !== effect.nodeId;
  return (
    effect.kind === "hit-ratio" && (cause.kind === "node-down" || (cause.kind === "withdrawn" && cause.nodeId !== null))
  );
}

export interface NoticePlan<Alert> {
  firing: Alert[];
  recovered: Alert[];
  /** Recoveries that a silence swallows. */
  muted: Alert[];
}

/**
 * Which alerts to tell of now. `alerts` are one cluster's open and lately ended ones. An alert that an earlier message
 * explains stays quiet, unless it outlasts the alert in that message.
 */
export function planNotices<Alert extends TrackedAlert>(
  alerts: readonly Alert[],
  silences: readonly SilenceScope[],
  nowMs: number,
): NoticePlan<Alert> {
  const ordered = alerts.toSorted((a, b) => ALERT_KINDS.indexOf(a.kind) - ALERT_KINDS.indexOf(b.kind) || a.id - b.id);
  const endedForMs = ({ endedAt }: Alert): number => nowMs - (endedAt?.getTime() ?? nowMs);
  const told = ordered.filter((alert) => alert.notifiedAt && endedForMs(alert) < AFTERMATH_MS);
  const firing = ordered.filter(
    (alert) =>
      !(alert.endedAt || alert.notifiedAt || alert.acknowledgedAt) &&
      !isSilenced(alert, silences) &&
      !told.some((cause) => explains(cause, alert)),
  );

  const owed = ordered.filter(({ owesRecovery }) => owesRecovery);
  const audible = owed.filter((alert) => !isSilenced(alert, silences));
  const isDue = (alert: Alert): boolean =>
    endedForMs(alert) >= RECOVERY_WAIT_MS ||
    !told.some((other) => !other.endedAt && other.notifiedAt?.getTime() === alert.notifiedAt?.getTime());
  // A recovery waits a little for the others of its message, but never past news that it has broken again.
  const recovered = firing.length > 0 || audible.some(isDue) ? audible : [];
  return { firing, recovered, muted: owed.filter((alert) => !audible.includes(alert)) };
}

export interface NoticeItem extends AlertSubject {
  id: number;
  sinceMs: number;
  endedMs: number | null;
  report: AlertReport;
}

export interface Notice {
  type: "firing" | "recovered";
  /** The first few of `total`. */
  items: [NoticeItem, ...NoticeItem[]];
  total: number;
  /** Other alerts of the cluster that are firing. */
  othersFiring: number;
}

export interface Letter {
  type: "letter";
  subject: string;
  text: string;
  html?: string;
}

export type MessageContent = Notice | Letter;

import { AFTERMATH_MS, type Notice, type NoticeItem, planNotices } from "@cachedeck/core/alerts/notices";
import { addMessage } from "../mail/outbox.ts";
import type { Secrets } from "../secrets.ts";
import type { Entities } from "../store.ts";
import { findActiveSilences, findAlerts, type StoredAlert } from "./stored.ts";

const ITEMS_PER_NOTICE = 20;

function itemOf({ id, kind, queryId, nodeId, ruleId, since, endedAt, report }: StoredAlert): NoticeItem {
  return { id, kind, queryId, nodeId, ruleId, sinceMs: since.getTime(), endedMs: endedAt?.getTime() ?? null, report };
}

/** Queues whatever there is to tell about a cluster's alerts, inside the transaction that changed them. */
export async function notify(entities: Entities, secrets: Secrets, clusterId: number, nowMs: number): Promise<boolean> {
  const lately = { gt: new Date(nowMs - AFTERMATH_MS) };
  const alerts = await findAlerts(entities, {
    where: { clusterId, OR: [{ endedAt: null }, { endedAt: lately }, { owesRecovery: true }] },
  });
  const { firing, recovered, muted } = planNotices(alerts, await findActiveSilences(entities, nowMs), nowMs);
  if (firing.length + recovered.length + muted.length === 0) return false;
  const open = alerts.filter(({ endedAt }) => !endedAt);
  const webhooks = await entities.webhook.findMany({ select: { id: true } });
  const rules = await entities.alertRule.findMany({ select: { id: true, recipients: true } });
  const recipientsOf = ({ ruleId }: StoredAlert): string[] => rules.find(({ id }) => id === ruleId)?.recipients ?? [];

  async function add(type: Notice["type"], told: StoredAlert[], webhookId?: number): Promise<void> {
    const [first, ...rest] = told;
    if (!first) return;
    const notice: Notice = {
      type,
      items: [itemOf(first), ...rest.slice(0, ITEMS_PER_NOTICE - 1).map(itemOf)],
      total: told.length,
      othersFiring: open.filter((alert) => !told.includes(alert)).length,
    };
    const recipients = webhookId ? [] : recipientsOf(first);
    const lane = `${clusterId}:${webhookId ?? `mail:${recipients.join()}`}`;
    await addMessage(entities, secrets, notice, { webhookId, recipients, lane }, nowMs);
  }

  for (const [type, told] of [
    ["recovered", recovered],
    ["firing", firing],
  ] as const) {
    for (const group of Map.groupBy(told, (alert) => recipientsOf(alert).join()).values()) await add(type, group);
    for (const { id } of webhooks) await add(type, told, id);
  }
  const among = (list: StoredAlert[]): { id: { in: number[] } } => ({ id: { in: list.map(({ id }) => id) } });
  await entities.alert.updateMany({ where: among(firing), data: { notifiedAt: new Date(nowMs) } });
  await entities.alert.updateMany({ where: among([...recovered, ...muted]), data: { owesRecovery: false } });
  return true;
}

import type { Entities, Store } from "@cachedeck/db/store";

const CONTROL_SILENCE_MS = 15_000;

export function countLiveReplicas(entities: Entities): Promise<number> {
  return entities.controlReplica.count({ where: { seenAt: { gt: new Date(Date.now() - CONTROL_SILENCE_MS) } } });
}

export async function healthResponse({ prisma }: Store): Promise<Response> {
  const replicas = await countLiveReplicas(prisma).catch(() => null);
  const body = { ok: Boolean(replicas), store: replicas !== null, control: Boolean(replicas) };
  return Response.json(body, { status: body.ok ? 200 : 503 });
}

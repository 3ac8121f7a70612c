import { DISK_FULL } from "@cachedeck/core/disk-full";
import type { Problem } from "@cachedeck/core/fleet/node";
import { SECOND_MS } from "@cachedeck/core/time/units";
import { findStoreProblem } from "@cachedeck/db/condition";
import type { Sql, Store } from "@cachedeck/db/store";

const CONTROL_SILENCE = "15s";

const NO_CONTROL: Problem = {
  code: "no-control",
  message: "No control service is running, so nothing is measured, applied or alerted.",
  fix: "Start one, or read its log. Your caches carry on.",
};

const probes = new WeakMap<Sql, { atMs: number; problem: Promise<Problem | null> }>();

export interface Health {
  ok: boolean;
  store: boolean;
  control: boolean;
  problem: Problem | null;
}

/** By the store's clock, which is the one that stamps a heartbeat. */
export async function countLiveReplicas(sql: Sql): Promise<number> {
  const { rows } = await sql.query(`SELECT FROM "ControlReplica" WHERE "seenAt" > now() - $1::interval`, [
    CONTROL_SILENCE,
  ]);
  return rows.length;
}

/** Anyone may ask for the health, so the store is probed at most once a second however many do. */
function probeSparingly({ pool }: Store): Promise<Problem | null> {
  const last = probes.get(pool);
  if (last && performance.now() - last.atMs < SECOND_MS) return last.problem;
  const problem = findStoreProblem(pool);
  probes.set(pool, { atMs: performance.now(), problem });
  return problem;
}

export async function healthResponse(store: Store): Promise<Response> {
  const storeProblem = await probeSparingly(store);
  const answers = storeProblem === null || storeProblem === DISK_FULL;
  const control = answers && (await countLiveReplicas(store.pool).catch(() => 0)) > 0;
  const problem = storeProblem ?? (control ? null : NO_CONTROL);
  const health: Health = { ok: problem === null, store: answers, control, problem };
  return Response.json(health, { status: health.ok ? 200 : 503 });
}

import type { Problem } from "@cachedeck/core/fleet/node";
import { toNullableJson } from "../json.ts";
import type { Store } from "../store.ts";

/** Ends a trial that is still running, and frees its cluster for the next. */
export async function finishTrial({ prisma, signals }: Store, id: number, problem: Problem | null): Promise<void> {
  const data = { state: problem ? "failed" : "done", problem: toNullableJson(problem) };
  await prisma.trial.updateMany({ where: { id, state: "running" }, data });
  await prisma.trial.updateMany({ where: { id }, data: { runningOn: null } });
  await signals.send({ topic: "found" });
}

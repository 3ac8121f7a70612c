import { setTimeout as sleep } from "node:timers/promises";
import { findCaches } from "@cachedeck/db/caches/stored";
import type { ClusterContext, Round } from "../cluster/task.ts";
import { Autopilot } from "./autopilot.ts";
import { Diagnostician } from "./diagnostician.ts";
import { Forecaster } from "./forecaster.ts";
import { SampleBook } from "./sample-book.ts";

/** The share of the poll interval that a diagnosis waits for the round's sample. */
const PATIENCE = 0.3;

/** A `ClusterTask`. Forecasts run on behind it, so that a long pass never delays a diagnosis. */
export function advise(context: ClusterContext): (round: Round) => Promise<void> {
  const { store, clusterId, pollIntervalMs, signal, log } = context;
  const book = new SampleBook(context);
  const diagnostician = new Diagnostician(context, book);
  const forecaster = new Forecaster(context, book);
  const autopilot = new Autopilot(context);
  const report = (err: unknown): void => void (signal.aborted || log.error({ err }, "the advisor failed"));
  let planning = false;

  return async (round: Round): Promise<void> => {
    await Promise.race([book.read().catch(report), sleep(pollIntervalMs * PATIENCE, undefined, { ref: false })]);
    const caches = await findCaches(store.prisma, { clusterId, wanted: "on", cluster: { cachesPaused: false } });
    await diagnostician.diagnose(round, caches);
    if (planning) return;
    planning = true;
    void forecaster
      .update(round, caches)
      .then(() => autopilot.fly(round.atMs))
      .catch(report)
      .finally(() => {
        planning = false;
      });
  };
}

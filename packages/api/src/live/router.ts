import type { Signal, Signals } from "@cachedeck/db/signals";
import { viewerProcedure } from "../trpc.ts";

/** Hints that pages should read again. They carry no data. */
export const liveProcedure = viewerProcedure.subscription(({ ctx, signal }) => follow(ctx.store.signals, signal));

/** Repeats of a signal merge while the reader is behind, so a slow reader costs bounded memory. */
async function* follow(signals: Signals, abort?: AbortSignal): AsyncGenerator<Pick<Signal, "topic" | "clusterId">> {
  const waiting = new Map<string, Signal>();
  let arrival = Promise.withResolvers<void>();
  abort?.addEventListener("abort", () => arrival.resolve());
  const unsubscribe = signals.subscribe(({ topic, clusterId }) => {
    if (topic === "job") return;
    waiting.set(`${topic} ${clusterId}`, { topic, clusterId });
    arrival.resolve();
  });
  try {
    while (!abort?.aborted) {
      await arrival.promise;
      arrival = Promise.withResolvers();
      for (const [key, signal] of waiting) {
        waiting.delete(key);
        yield signal;
      }
    }
  } finally {
    unsubscribe();
  }
}

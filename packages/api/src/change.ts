import { type NewEvent, recordEvent } from "@cachedeck/db/events";
import type { Signal } from "@cachedeck/db/signals";
import type { Entities, Store } from "@cachedeck/db/store";
import type { Caller } from "./trpc.ts";

/**
 * Commits a change together with its line in the activity log, which `work` returns beside any `result` for the caller.
 * `topic` then tells control and the open screens.
 */
export async function change<Result = void>(
  { store, actor }: { store: Store; actor: Caller },
  topic: Signal["topic"] | null,
  work: (entities: Entities) => Promise<NewEvent & { result?: Result }>,
): Promise<Result> {
  const { result, clusterId } = await store.prisma.$transaction(async (entities) => {
    const { result, ...event } = await work(entities);
    await recordEvent(entities, actor, event);
    return { result, clusterId: event.clusterId };
  });
  if (topic) await store.signals.send({ topic, clusterId });
  return result as Result;
}

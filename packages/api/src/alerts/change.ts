import { type NewEvent, recordEvent } from "@cachedeck/db/events";
import type { Entities, Store } from "@cachedeck/db/store";
import type { Caller } from "../trpc.ts";

/** Makes a change together with its line in the activity log, which `work` returns, and tells the open screens. */
export async function change(
  { store, actor }: { store: Store; actor: Caller },
  work: (entities: Entities) => Promise<NewEvent>,
): Promise<void> {
  await store.prisma.$transaction(async (entities) => recordEvent(entities, actor, await work(entities)));
  await store.signals.send({ topic: "alerts" });
}

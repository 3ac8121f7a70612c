import { toNullableJson } from "./json.ts";
import type { Entities } from "./store.ts";

export interface Actor {
  name: string;
  via: "web" | "rest" | "cli" | "control";
}

export const CONTROL: Actor = { name: "Cachedeck", via: "control" };

export interface NewEvent {
  /** Subject and verb, such as "cache.created". */
  kind: string;
  summary: string;
  at?: Date;
  clusterId?: number;
  queryId?: number;
  nodeId?: number;
  before?: object | null;
  after?: object | null;
  statements?: string[];
}

/** Returns the event's id. */
export async function recordEvent(entities: Entities, actor: Actor, event: NewEvent): Promise<number> {
  const { id } = await entities.event.create({
    data: {
      ...event,
      actor: actor.name,
      via: actor.via,
      before: toNullableJson(event.before),
      after: toNullableJson(event.after),
    },
    select: { id: true },
  });
  return id;
}

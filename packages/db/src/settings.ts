import type { Prisma } from "./generated/client.ts";
import type { Entities } from "./store.ts";

export async function readSetting<Value>(entities: Entities, key: string): Promise<Value | undefined> {
  return (await entities.setting.findUnique({ where: { key } }))?.value as Value | undefined;
}

/** `null` removes it. */
export async function writeSetting(
  entities: Entities,
  key: string,
  value: Prisma.InputJsonValue | null,
): Promise<void> {
  if (value === null) await entities.setting.deleteMany({ where: { key } });
  else await entities.setting.upsert({ where: { key }, create: { key, value }, update: { value } });
}

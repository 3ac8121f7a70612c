import { randomBytes } from "node:crypto";
import type { Entities } from "./store.ts";

const KEY = "installationId";

/** The id in the mark on this installation's rules. Made on first use, and never changed. */
export async function readInstallationId(entities: Entities): Promise<string> {
  await entities.setting.createMany({
    data: { key: KEY, value: randomBytes(4).toString("hex") },
    skipDuplicates: true,
  });
  return String((await entities.setting.findUniqueOrThrow({ where: { key: KEY } })).value);
}

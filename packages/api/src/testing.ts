import type { Role } from "@cachedeck/core/access/role";
import type { Store } from "@cachedeck/db/store";
import { type AppRouter, appRouter } from "./root.ts";

/** Calls the API in process as `ROLE@example.com`, or as nobody. */
export function createTestCaller(store: Store, role: Role | null): ReturnType<AppRouter["createCaller"]> {
  const actor = role && { name: `${role}@example.com`, via: "rest" as const, role };
  return appRouter.createCaller({ store, actor, baseUrl: "http://127.0.0.1:3000" });
}

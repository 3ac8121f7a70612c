import { openStore, type Store } from "@cachedeck/db/store";
import type { Installation } from "./open.ts";

export async function withStore<T>(installation: Installation, work: (store: Store) => Promise<T>): Promise<T> {
  const store = await openStore(installation);
  try {
    return await work(store);
  } finally {
    await store.close();
  }
}

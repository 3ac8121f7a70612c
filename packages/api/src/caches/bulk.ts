import { isRefusal } from "@cachedeck/core/caches/refusal";
import type { ChangeId } from "@cachedeck/db/caches/change";
import { z } from "zod";
import { changeId } from "./single.ts";

export const bulkResults = z.array(z.object({ queryId: z.number(), changeId, error: z.string().nullable() }));

/** One after another. A refusal goes into its query's result, and stops none of the rest. */
export async function changeEach<Item extends { id: number }>(
  items: readonly Item[],
  change: (item: Item) => Promise<ChangeId>,
): Promise<z.infer<typeof bulkResults>> {
  const results = [];
  for (const item of items) {
    try {
      results.push({ queryId: item.id, changeId: await change(item), error: null });
    } catch (error) {
      if (!isRefusal(error)) throw error;
      results.push({ queryId: item.id, changeId: null, error: error.message });
    }
  }
  return results;
}

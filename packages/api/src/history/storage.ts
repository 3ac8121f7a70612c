import { TIERS } from "@cachedeck/core/history/tiers";
import { BUDGET_SETTING, readStorage } from "@cachedeck/db/history/retention";
import { writeSetting } from "@cachedeck/db/settings";
import { z } from "zod";
import { change } from "../change.ts";
import { adminProcedure, operationsIn, viewerProcedure } from "../trpc.ts";

const operation = operationsIn("History");

const storage = z.object({
  bytes: z.number(),
  budgetBytes: z.number(),
  tiers: z.array(
    z.object({
      stepMs: z.number(),
      keepMs: z.number(),
      bytes: z.number(),
      oldestAt: z.string().nullable().describe("The start of its oldest partition"),
    }),
  ),
});

export const storageProcedures = {
  storage: viewerProcedure
    .meta(operation("GET", "/storage", "Show the disk that history takes"))
    .output(storage)
    .query(async ({ ctx: { store } }) => {
      const { partitions, bytes, budgetBytes } = await readStorage(store.pool);
      const tiers = TIERS.map(({ level, stepMs, keepMs }) => {
        const own = partitions.filter((partition) => partition.level === level);
        const oldestAt = own[0] ? new Date(own[0].fromMs).toISOString() : null;
        return { stepMs, keepMs, bytes: own.reduce((sum, partition) => sum + partition.bytes, 0), oldestAt };
      });
      return { bytes, budgetBytes, tiers };
    }),

  setStorageBudget: adminProcedure
    .meta(operation("PUT", "/storage", "Limit the disk that history takes"))
    .input(
      z.object({ gigabytes: z.number().min(1).max(1e6).describe("Over this, the oldest detail is dropped early") }),
    )
    .output(z.void())
    .mutation(({ ctx, input: { gigabytes } }) =>
      change(ctx, null, async (entities) => {
        await writeSetting(entities, BUDGET_SETTING, Math.round(gigabytes * 1e9));
        const summary = `Set the storage budget to ${gigabytes} GB`;
        return { kind: "history.budget-changed", summary, after: { gigabytes } };
      }),
    ),
};

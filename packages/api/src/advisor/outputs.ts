import { z } from "zod";

export const prediction = z.object({
  ttlMs: z.number(),
  hitRatio: z.number(),
  low: z.number(),
  high: z.number(),
  cpuSavedCores: z.number().nullable(),
  timeSavedCores: z
    .number()
    .nullable()
    .describe("Seconds of backend time in each second, for where CPU is not measured"),
});

import type { Period } from "@cachedeck/core/history/period";
import { LIST_SORTS } from "@cachedeck/core/history/ranking";
import { LONGEST_RANGE_MS } from "@cachedeck/core/history/tiers";
import { isTimeZone } from "@cachedeck/core/history/windows";
import { duration } from "@cachedeck/core/time/duration-field";
import { parseInstant } from "@cachedeck/core/time/instant";
import { DAY_MS } from "@cachedeck/core/time/units";
import { z } from "zod";
import { verdict } from "../caches/outputs.ts";
import { badInput } from "../errors.ts";
import { byName, id, label } from "../fleet/inputs.ts";

const LAST_INSTANT_MS = Date.UTC(3000, 0);
const MOST_ROWS = 500;

export const instant = z.string().describe("ISO 8601, `now` or `now-15m`");
export const range = { from: instant.default("now-1h"), to: instant.default("now") };

export const timeZone = z
  .string()
  .max(64)
  .refine(isTimeZone, "must be a time zone such as Europe/Paris or UTC")
  .optional()
  .describe("Days start at this zone's midnight. UTC unless given");

export const chart = {
  ...range,
  step: duration.optional().describe("The shortest step wanted. The reply gives the step taken"),
  timeZone,
};

export const rankingInput = byName.extend({
  ...range,
  search: z
    .string()
    .max(4000)
    .regex(/^[^\0]*$/, "must not hold a NUL character")
    .optional()
    .describe("A case-blind part of the text"),
  schema: label.optional(),
  account: label.optional(),
  verdict: verdict.optional(),
  cached: z.boolean().optional(),
  active: z.boolean().optional().describe("Whether it had calls in the range"),
  ids: z.array(id).max(MOST_ROWS).optional(),
  sort: z
    .enum(LIST_SORTS)
    .default("cpu")
    .describe("`opportunity` is the backend CPU that a new cache is forecast to remove"),
  order: z.enum(["desc", "asc"]).default("desc"),
});
export type RankingInput = z.infer<typeof rankingInput>;

export const listInput = rankingInput.extend({
  limit: z.number().int().min(1).max(MOST_ROWS).default(25),
  offset: z.number().int().min(0).max(1e9).default(0).describe("Rows to skip, where there is no cursor"),
  cursor: z.string().max(100).optional().describe("The `nextCursor` of the page before, whose range it keeps"),
});
export type ListInput = z.infer<typeof listInput>;

export const compareInput = byName.extend({
  beforeFrom: instant,
  beforeTo: instant,
  afterFrom: instant,
  afterTo: instant,
  queryId: id.optional().describe("Compare one query. Otherwise the whole cluster"),
  limit: z.number().int().min(1).max(MOST_ROWS).default(10).describe("The length of each list of queries"),
});
export type CompareInput = z.infer<typeof compareInput>;

export function instantOf(field: string, text: string, nowMs: number): number {
  let ms: number;
  try {
    ms = parseInstant(text, nowMs);
  } catch (error) {
    throw badInput(`${field}: ${(error as Error).message}`);
  }
  if (ms < 0 || ms > LAST_INSTANT_MS) throw badInput(`${field}: Give a time between the years 1970 and 3000.`);
  return ms;
}

export function checkPeriod(period: Period): Period {
  if (period.fromMs >= period.toMs) throw badInput("The start of a range must come before its end.");
  // The spare days are for a range that has been widened to whole buckets once already.
  if (period.toMs - period.fromMs > LONGEST_RANGE_MS + 2 * DAY_MS) throw badInput("A range can span 5 years at most.");
  return period;
}

export function periodOf({ from, to }: { from: string; to: string }, nowMs: number = Date.now()): Period {
  return checkPeriod({ fromMs: instantOf("from", from, nowMs), toMs: instantOf("to", to, nowMs) });
}

import { z } from "zod";

export const TRIAL_STATES = ["running", "done", "failed", "cancelled"] as const;
export const TRIAL_LIMITS = { repeats: 200, timeLimitMs: 120_000, answerBytes: 16 * 2 ** 20 };

const figure = z.number().nullable();

const phase = z.object({
  runs: z.number(),
  p50Ms: z.number().describe("As the control service waited for it, the network included"),
  p95Ms: figure.describe("Null for a single run"),
  cpuMs: figure.describe("The database server's CPU, for each run"),
  rowsExamined: figure,
  pagesRead: figure.describe("By the whole server, for each run"),
});
export type Phase = z.infer<typeof phase>;

export const trialResult = z.object({
  backend: z.string(),
  proxy: z.string().nullable(),
  first: phase.nullable(),
  warm: phase.nullable(),
  cached: phase.nullable(),
  cold: z.boolean().nullable().describe("Whether the first run read from disk. Null where other reads hide it"),
  rows: figure,
  match: z.enum(["same", "reordered", "different"]).nullable().describe("The cached rows against the backend's"),
  plan: z.object({ columns: z.array(z.string()), rows: z.array(z.array(z.string().nullable())) }).nullable(),
  notes: z.array(z.string()).describe("Why something was not measured, or is in doubt"),
});
export type TrialResult = z.infer<typeof trialResult>;

/** What the server spent on some runs. */
export type Cost = Pick<Phase, "cpuMs" | "rowsExamined" | "pagesRead">;

export function phaseOf(elapsedMs: readonly number[], total: Cost): Phase {
  const sorted = elapsedMs.toSorted((a, b) => a - b);
  const runs = sorted.length;
  const percentile = (share: number): number => sorted[Math.ceil(share * runs) - 1] ?? 0;
  const each = (value: number | null): number | null => (value === null ? null : value / runs);
  return {
    runs,
    p50Ms: percentile(0.5),
    p95Ms: runs > 1 ? percentile(0.95) : null,
    cpuMs: each(total.cpuMs),
    rowsExamined: each(total.rowsExamined),
    pagesRead: each(total.pagesRead),
  };
}

export interface Reads {
  pages: number;
  overMs: number;
}

/** Pages are counted for the whole server, so the first run's must stand well clear of what others were reading. */
export function judgeCold(first: Reads, background: Reads): boolean | null {
  if (first.pages === 0) return false;
  if (background.pages === 0) return true;
  const expected = (background.pages / background.overMs) * first.overMs;
  return first.pages > 3 * expected + 3 ? true : null;
}

/** How many times faster the cached median is than another phase's. */
export function speedUp(from: Phase | null, cached: Phase | null): number | null {
  return from && cached && cached.p50Ms > 0 ? from.p50Ms / cached.p50Ms : null;
}

export function compareRows(
  backend: readonly unknown[],
  cached: readonly unknown[],
): NonNullable<TrialResult["match"]> {
  const [ours = [], theirs = []] = [backend, cached].map((rows) => rows.map((row) => JSON.stringify(row)));
  if (ours.join() === theirs.join()) return "same";
  return ours.sort().join() === theirs.sort().join() ? "reordered" : "different";
}

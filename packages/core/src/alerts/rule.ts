import { z } from "zod";
import { ProblemError } from "../fleet/node.ts";
import { formatDuration } from "../time/duration.ts";
import { duration } from "../time/duration-field.ts";
import { MINUTE_MS } from "../time/units.ts";
import { amount, percent } from "../words.ts";

export const RULE_METRICS = ["hit-ratio-floor", "hit-ratio-drop", "p95", "cpu-per-query"] as const;
export type RuleMetric = (typeof RULE_METRICS)[number];

export interface RuleCondition {
  metric: RuleMetric;
  threshold: number;
  forMs: number;
}

export const ruleFields = z.object({
  name: z
    .string()
    .trim()
    .min(1, "Give the rule a name.")
    .max(100)
    .regex(/^(?!\.+$)[^/\\\p{Cc}]*$/u, "A name cannot hold a slash or a control character, or be only dots."),
  metric: z.enum(RULE_METRICS),
  threshold: z
    .number()
    .positive()
    .describe("The floor, or the share of the usual ratio that is lost, from 0 to 1. Milliseconds for p95 and CPU."),
  for: duration
    .refine((ms) => ms >= MINUTE_MS && ms <= 24 * 60 * MINUTE_MS, "Rules are checked each minute: give 1m to 24h.")
    .prefault("5m"),
  recipients: z.array(z.email().max(254)).max(20).default([]).describe("Empty means the admins."),
  enabled: z.boolean().default(true),
});

export function isRatio(metric: RuleMetric): boolean {
  return metric === "hit-ratio-floor" || metric === "hit-ratio-drop";
}

export function checkThreshold({ metric, threshold }: Omit<RuleCondition, "forMs">): void {
  if (isRatio(metric) && threshold >= 1) {
    throw new ProblemError({
      code: "bad-threshold",
      message: "A ratio's threshold is below 1.",
      fix: "Write 0.8 for 80%.",
    });
  }
}

export const FIGURE_NAMES: Record<RuleMetric, string> = {
  "hit-ratio-floor": "Hit ratio",
  "hit-ratio-drop": "Hit ratio",
  p95: "p95",
  "cpu-per-query": "CPU per query",
};

export function formatFigure(metric: RuleMetric, value: number): string {
  return isRatio(metric) ? percent(value) : `${amount(value)} ms`;
}

export function describeCondition({ metric, threshold, forMs }: RuleCondition): string {
  const limit = isRatio(metric) ? `${amount(threshold * 100)}%` : formatFigure(metric, threshold);
  const how =
    metric === "hit-ratio-drop" ? `${limit} below its usual` : `${isRatio(metric) ? "under" : "over"} ${limit}`;
  return `${FIGURE_NAMES[metric]} ${how} for ${formatDuration(forMs)}`;
}

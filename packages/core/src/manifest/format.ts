import { z } from "zod";
import { checkThreshold, isRatio, RULE_METRICS, type RuleMetric, ruleFields } from "../alerts/rule.ts";
import { CACHE_KINDS } from "../caches/rule.ts";
import { ENGINE_NAMES } from "../fleet/node.ts";
import { REASON_CODES } from "../safety/verdict.ts";
import { parseDuration } from "../time/duration.ts";
import { duration } from "../time/duration-field.ts";

// Every scalar arrives as text, so that a cluster named 007 or an account named `no` keeps its name.

const text = z.string({
  error: ({ input }) => (input === undefined ? "This is required." : "This must be one value."),
});
const name = text
  .trim()
  .min(1, "This must not be empty.")
  .max(200)
  .regex(/^\P{Cc}*$/u, "This must be one line of text.");
const sql = text.trim().min(1, "This must not be empty.").max(100_000);
const flag = text.trim().pipe(z.stringbool({ error: "Write true or false." }));

function word<const Word extends string>(words: readonly Word[]): z.ZodType<Word> {
  return text
    .trim()
    .toLowerCase()
    .pipe(z.enum(words, { error: `Write one of: ${words.join(", ")}.` }));
}

/** A key with nothing after it is an empty list, and one value is a list of one. */
function list<Item>(item: z.ZodType<Item>): z.ZodType<Item[]> {
  const asList = (value: unknown): unknown => (value === "" ? [] : typeof value === "string" ? [value] : value);
  return z.preprocess(asList, z.array(item, { error: "This must be a list, with a dash before each item." }));
}

/** Keys are read in any letter case, and with or without dashes and underscores. */
export function plainKey(key: string): string {
  return key.toLowerCase().replace(/[-_]/g, "");
}

function section<Shape extends z.ZodRawShape>(shape: Shape): z.ZodType<z.output<z.ZodObject<Shape>>> {
  const keys = Object.keys(shape);
  function respell(value: unknown, context: z.RefinementCtx): unknown {
    if (value?.constructor !== Object) return value;
    const known: Record<string, unknown> = {};
    for (const [typed, item] of Object.entries(value)) {
      const key = keys.find((each) => plainKey(each) === plainKey(typed));
      if (key !== undefined && !(key in known)) known[key] = item;
      else {
        const message = key
          ? `${key} is given twice.`
          : `There is no such setting here. Write one of: ${keys.join(", ")}.`;
        context.addIssue({ code: "custom", path: [typed], message });
      }
    }
    return known;
  }
  return z.preprocess(respell, z.object(shape, { error: `Expected settings such as "${keys[0]}: ...".` }));
}

const cache = section({
  sql,
  schema: text.max(200).optional(),
  ttl: duration.pipe(z.number().max(2 ** 31 - 1, "A TTL must be under 24.8 days.")).optional(),
  refresh: duration.optional(),
  engine: word(ENGINE_NAMES).optional(),
  kind: word(CACHE_KINDS).optional(),
  accounts: list(name).optional(),
  nodes: list(name).default([]),
  accept: list(word(REASON_CODES)).default([]),
  paused: flag.default(false),
  expires: text
    .trim()
    .toUpperCase()
    .overwrite((time) => time.replace(/^(\S+) (?=\d)/, "$1T").replace(/ ?([+-]\d\d):?(\d\d)$/, "$1:$2"))
    .pipe(z.iso.datetime({ offset: true, error: "Write a time with its zone, such as 2030-01-31T18:00:00Z." }))
    .transform((time) => new Date(time).toISOString())
    .optional(),
});

/** A ratio as 0.8 or 80%, and a time with its unit. Throws an error worded for the person who typed it. */
function parseThreshold(metric: RuleMetric, typed: string): number {
  const [, amount, unit] = /^(\d+(?:\.\d+)?|\.\d+)\s*(%|ms|)$/i.exec(typed) ?? [];
  if (!isRatio(metric)) return unit?.toLowerCase() === "ms" ? Number(amount) : parseDuration(typed);
  if (unit === "%") return Number(`${amount}e-2`);
  if (unit === "" && Number(amount) <= 1) return Number(amount);
  throw new Error(`"${typed}" is not a ratio. Write one such as 0.8 or 80%.`);
}

const rule = section({
  name,
  metric: word(RULE_METRICS),
  threshold: text.trim(),
  for: text.optional(),
  recipients: list(name).optional(),
  enabled: flag.optional(),
  sql: sql.optional(),
  schema: text.max(200).optional(),
}).transform(({ sql, schema, ...typed }, context) => {
  let threshold: number;
  try {
    threshold = parseThreshold(typed.metric, typed.threshold);
    checkThreshold({ metric: typed.metric, threshold });
  } catch (error) {
    context.addIssue({ code: "custom", path: ["threshold"], message: (error as Error).message });
    return z.NEVER;
  }
  const { data, error } = ruleFields.safeParse({ ...typed, threshold });
  for (const { path, message } of error?.issues ?? []) context.addIssue({ code: "custom", path, message });
  return data ? { ...data, sql, schema } : z.NEVER;
});

const cluster = section({
  name,
  observeOnly: flag.optional(),
  caches: list(cache).default([]),
  alerts: list(rule).default([]),
});

export const manifest = section({
  clusters: list(cluster).default([]),
  /** Rules for every cluster. */
  alerts: list(rule).optional(),
  version: text.refine((version) => version === "1", "This Cachedeck reads version 1.").optional(),
});

export type Manifest = z.output<typeof manifest>;
export type ClusterEntry = z.output<typeof cluster>;
export type CacheEntry = z.output<typeof cache>;
export type RuleEntry = z.output<typeof rule>;

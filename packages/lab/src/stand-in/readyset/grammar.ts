export interface Policy {
  ttlMs: number;
  refreshMs: number;
  scheduled: boolean;
  coalesceMs: number;
  /** Whether it is used inside a transaction. */
  transactions: "never" | "until write" | "always";
}

export interface CreateCache {
  deep: boolean;
  name: string | null;
  policy: Policy;
  /** A SELECT or a query's id. */
  source: string;
}

const DEFAULT_TTL_MS = 10_000;
const DEFAULT_COALESCE_MS = 5000;

export const NAME = "`(?:[^`]|``)+`|\\w+";
const DURATION = "\\d+\\s+(?:SECONDS|MILLISECONDS|MS)";
const OPTION = `(?:POLICY\\s+TTL\\s+${DURATION}(?:\\s+REFRESH(?:\\s+EVERY)?\\s+${DURATION})?|COALESCE\\s+${DURATION}|ALWAYS|UNTIL\\s+WRITE|CONCURRENTLY)`;
const CREATE = new RegExp(
  `^CREATE\\s+(?:(DEEP|SHALLOW)\\s+)?CACHE\\s+((?:${OPTION}\\s+)*)(?:(?!FROM\\b|WITH\\b)(${NAME})\\s+)?` +
    `(?:WITH\\s*\\(((?:\\s*${OPTION}\\s*,?)+)\\)\\s*)?FROM\\s+(.+)$`,
  "is",
);

export function unquote(name: string): string {
  return name.startsWith("`") ? name.slice(1, -1).replaceAll("``", "`") : name;
}

/** `null` when it is not a well-formed CREATE CACHE, which Readyset then passes on to MySQL. */
export function parseCreate(sql: string): CreateCache | null {
  const [, kind = "", bare = "", name, listed = "", source] = CREATE.exec(sql) ?? [];
  if (source === undefined) return null;
  const options = `${bare} ${listed}`.replace(/\s+/g, " ").toUpperCase();
  const duration = (keyword: string): number | undefined => {
    const [, amount, unit] = new RegExp(`${keyword} (\\d+) (\\w+)`).exec(options) ?? [];
    return amount === undefined ? undefined : Number(amount) * (unit === "SECONDS" ? 1000 : 1);
  };
  const deep = kind.toUpperCase() === "DEEP";
  const ttlMs = duration("TTL") ?? DEFAULT_TTL_MS;
  const refreshMs = duration("(?:REFRESH|EVERY)");
  if ((refreshMs !== undefined && refreshMs >= ttlMs) || (deep && options.includes("POLICY"))) return null;
  return {
    deep,
    name: name === undefined ? null : unquote(name),
    source,
    policy: {
      ttlMs,
      refreshMs: refreshMs ?? Math.floor(ttlMs / 2),
      scheduled: options.includes("EVERY"),
      coalesceMs: duration("COALESCE") ?? DEFAULT_COALESCE_MS,
      transactions: options.includes("ALWAYS") ? "always" : options.includes("UNTIL WRITE") ? "until write" : "never",
    },
  };
}

export function describePolicy({ transactions, ttlMs, scheduled, refreshMs, coalesceMs }: Policy): string {
  return [
    "shallow",
    ...(transactions === "never" ? [] : [transactions]),
    `ttl ${ttlMs} ms`,
    `refresh ${scheduled ? "every " : ""}${refreshMs} ms`,
    `coalesce ${coalesceMs} ms`,
  ].join(", ");
}

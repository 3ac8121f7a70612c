import { StatementError } from "../wire/failures.ts";
import type { Cell, Session } from "../wire/session.ts";

/** What one release can do. */
export interface Features {
  /** Shallow caches, and the words DEEP and SHALLOW in statements. */
  shallow: boolean;
  /** Durations in milliseconds, FLUSH, and counts by query under the default log mode. */
  modern: boolean;
}

export interface Server {
  session: Session;
  version: string;
  features: Features;
}

export interface Status {
  /** The rows of SHOW READYSET STATUS. */
  values: Partial<Record<string, string>>;
  /** Whether the node follows the binlog, which deep caches need. */
  replicates: boolean;
  startedAtMs: number | null;
}

const FIRST_SHALLOW_RELEASE = 251204;
const FIRST_MODERN_RELEASE = 260423;

/** Releases are named by date, as in `stable-260528`. A build with no date is taken for a new one. */
export function featuresOf(version: string): Features {
  const date = Number(/-(\d{6})\b/.exec(version)?.[1] ?? Infinity);
  return { shallow: date >= FIRST_SHALLOW_RELEASE, modern: date >= FIRST_MODERN_RELEASE };
}

export async function readStatus(session: Session): Promise<Status> {
  const values: Status["values"] = Object.fromEntries(await session.queryArrays("SHOW READYSET STATUS"));
  const startedAtMs = Date.parse(values["Last started Controller"] ?? "");
  return {
    values,
    replicates: values["Replication Status"] !== "Disabled",
    startedAtMs: Number.isNaN(startedAtMs) ? null : startedAtMs,
  };
}

/** The rows, or `null` where the node refuses the statement, as it does a table that its release or listener lacks. */
export async function rowsOrNull(session: Session, sql: string): Promise<Cell[][] | null> {
  try {
    return await session.queryArrays(sql);
  } catch (error) {
    if (error instanceof StatementError) return null;
    throw error;
  }
}

export function quoteName(name: string): string {
  return `\`${name.replaceAll("`", "``")}\``;
}

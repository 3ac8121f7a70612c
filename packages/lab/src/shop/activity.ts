import { DAY_MS } from "@cachedeck/core/time/units";
import type { Random } from "./random.ts";

export type Value = string | number | number[];

export interface Shape {
  name: string;
  /** With `?` for each value. An array fills an `IN` list. */
  sql: string;
  values?: (random: Random) => Value[];
  /** Sent as a binary prepared statement. */
  prepared?: boolean;
}

/** Something that an application does: one statement, or several on one connection. */
export interface Activity {
  /** Roughly how many times a second it happens at 150 calls/s. */
  weight: number;
  shapes: Shape[];
}

export function single(weight: number, name: string, sql: string, values?: Shape["values"]): Activity {
  return { weight, shapes: [{ name, sql, values }] };
}

export function prepared(weight: number, name: string, sql: string, values?: Shape["values"]): Activity {
  return { weight, shapes: [{ name, sql, values, prepared: true }] };
}

export function transaction(
  weight: number,
  ...steps: [name: string, sql: string, values?: Shape["values"]][]
): Activity {
  const shapes = steps.map(([name, sql, values]) => ({ name, sql, values }));
  return { weight, shapes: [{ name: "begin", sql: "BEGIN" }, ...shapes, { name: "commit", sql: "COMMIT" }] };
}

/** The date as an application would write it into a query. It changes once a day, so it can be part of a cache key. */
export function daysAgo(days: number): string {
  return new Date(Date.now() - days * DAY_MS).toISOString().slice(0, 10);
}

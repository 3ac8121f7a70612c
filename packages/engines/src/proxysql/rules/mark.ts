import { hash } from "node:crypto";
import { COLUMNS, type Column, DEFAULTS, otherColumns, type RuleRow } from "./row.ts";

/** Kept in a rule's `attributes`, under a key that ProxySQL ignores. */
export interface Mark {
  installation: string;
  cache: number;
  /** The id of the rule that this one was adopted from. */
  replaces?: string;
}

export const RELEASED_COMMENT = "Released by Cachedeck";

/** The only columns that a rule of ours sets. */
export const OUR_COLUMNS: readonly Column[] = [
  "rule_id",
  "active",
  "username",
  "schemaname",
  "digest",
  "match_pattern",
  "cache_ttl",
  "attributes",
  "comment",
];

/** Marks a row, with a checksum over every column. */
export function seal(row: RuleRow, { installation, cache, replaces }: Mark): RuleRow {
  const mark = { installation, cache, replaces };
  const values = COLUMNS.map((column) => (column === "attributes" ? mark : row[column]));
  const checksum = hash("sha256", JSON.stringify(values)).slice(0, 16);
  return { ...row, attributes: JSON.stringify({ cachedeck: { ...mark, checksum } }) };
}

export function markOf(row: RuleRow | undefined, installationId: string): Mark | null {
  // The table admits only valid JSON or the empty string.
  if (!row?.attributes?.includes('"cachedeck"')) return null;
  const mark: Partial<Mark> | null | undefined = JSON.parse(row.attributes).cachedeck;
  return mark?.installation === installationId && Number.isInteger(mark.cache) ? (mark as Mark) : null;
}

/** Whether the row is exactly as this installation wrote it. */
export function isSealed(row: RuleRow | undefined, installationId: string): boolean {
  const mark = markOf(row, installationId);
  return row !== undefined && mark !== null && seal(row, mark).attributes === row.attributes;
}

/**
 * A removal is written as a sealed, inactive row, and deleted only once loaded. A bare DELETE that was cut short
 * could not be told from someone else's.
 */
export function tombstone(ruleId: string, mark: Mark): RuleRow {
  return seal({ ...DEFAULTS, rule_id: ruleId, comment: "Being removed by Cachedeck" }, mark);
}

export function isTombstone(row: RuleRow, installationId: string): boolean {
  return row.active === "0" && isSealed(row, installationId);
}

export function released(row: RuleRow): RuleRow {
  const { cachedeck: _mark, ...others } = JSON.parse(row.attributes ?? "{}");
  const attributes = Object.keys(others).length > 0 ? JSON.stringify(others) : "";
  return { ...row, attributes, comment: RELEASED_COMMENT };
}

export function describeTampering(row: RuleRow, installationId: string): string | null {
  if (isSealed(row, installationId)) return null;
  const settings = otherColumns(row, OUR_COLUMNS).join(", ");
  if (settings !== "") return `It now sets ${settings}.`;
  return `Its TTL is ${row.cache_ttl === null ? "unset" : `${row.cache_ttl} ms`}.`;
}

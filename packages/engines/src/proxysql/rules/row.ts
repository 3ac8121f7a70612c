import type { Cell } from "../../wire/session.ts";

export const COLUMNS = [
  "rule_id",
  "active",
  "username",
  "schemaname",
  "flagIN",
  "client_addr",
  "proxy_addr",
  "proxy_port",
  "digest",
  "match_digest",
  "match_pattern",
  "negate_match_pattern",
  "re_modifiers",
  "flagOUT",
  "replace_pattern",
  "destination_hostgroup",
  "cache_ttl",
  "cache_empty_result",
  "cache_timeout",
  "reconnect",
  "timeout",
  "retries",
  "delay",
  "next_query_flagIN",
  "mirror_flagOUT",
  "mirror_hostgroup",
  "error_msg",
  "OK_msg",
  "sticky_conn",
  "multiplex",
  "gtid_from_hostgroup",
  "log",
  "apply",
  "attributes",
  "comment",
] as const;
export type Column = (typeof COLUMNS)[number];

/** A row of `mysql_query_rules`, spelt as the runtime table would show it. */
export type RuleRow = Readonly<Record<Column, Cell> & { rule_id: string }>;
export type RuleTable = ReadonlyMap<string, RuleRow>;

/** What the table fills in for the columns that an INSERT leaves out. */
export const DEFAULTS = {
  ...(Object.fromEntries(COLUMNS.map((column) => [column, null])) as Record<Column, Cell>),
  active: "0",
  flagIN: "0",
  negate_match_pattern: "0",
  re_modifiers: "CASELESS",
  apply: "0",
  attributes: "",
};

/** The runtime table rewrites `digest` and `re_modifiers`, and shows -1, which means "unset", as NULL. */
export function parseRow(cells: readonly Cell[]): RuleRow {
  const row = { ...DEFAULTS, rule_id: cells[0] ?? "" };
  const values: Record<Column, Cell> = row;
  COLUMNS.forEach((column, index) => {
    const cell = cells[index] ?? null;
    values[column] = cell === "-1" && column !== "rule_id" ? null : cell;
  });
  const modifiers = (values.re_modifiers ?? "").toUpperCase().split(",");
  row.re_modifiers = ["CASELESS", "GLOBAL"].filter((modifier) => modifiers.includes(modifier)).join(",");
  row.digest = parseDigest(row.digest);
  return row;
}

function parseDigest(text: Cell): Cell {
  const value = BigInt(/^\s*(0x[0-9a-f]+|\d+)/i.exec(text ?? "")?.[1] ?? 0);
  return value === 0n ? null : `0x${value.toString(16).toUpperCase().padStart(16, "0")}`;
}

export function differingColumns(a: Record<Column, Cell>, b: Record<Column, Cell>): Column[] {
  return COLUMNS.filter((column) => a[column] !== b[column]);
}

export function sameRow(a: RuleRow | undefined, b: RuleRow | undefined): boolean {
  return a === b || (a !== undefined && b !== undefined && differingColumns(a, b).length === 0);
}

/** The columns that `row` sets beyond `allowed`. */
export function otherColumns(row: RuleRow, allowed: readonly Column[]): Column[] {
  return differingColumns(row, DEFAULTS).filter((column) => !allowed.includes(column));
}

/** The rows that a LOAD would put in force. */
export function activeRows(table: RuleTable): RuleTable {
  return new Map([...table].filter(([, row]) => row.active === "1"));
}

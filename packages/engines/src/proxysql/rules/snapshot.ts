import type { Cell, Session } from "../../wire/session.ts";
import { COLUMNS, parseRow, type RuleRow, type RuleTable } from "./row.ts";

export const PLACES = ["runtime", "memory", "disk"] as const;
export type Place = (typeof PLACES)[number];

/** A proxy's three copies of its rules. Fast-routing rows that all three hold are left out: there can be millions. */
export type Snapshot = Record<Place, RuleTable> & { fastRouting: Record<Place, Set<string>> };

const FAST_ROUTING_COLUMNS = "username,schemaname,flagIN,destination_hostgroup,comment";

export async function readSnapshot(session: Session): Promise<Snapshot> {
  const snapshot: Snapshot = {
    runtime: new Map(),
    memory: new Map(),
    disk: new Map(),
    fastRouting: { runtime: new Set(), memory: new Set(), disk: new Set() },
  };
  for (const [places, ...cells] of await session.queryArrays(selectDistinct("mysql_query_rules", COLUMNS.join()))) {
    const row = parseRow(cells);
    for (const place of placesOf(places)) snapshot[place].set(row.rule_id, row);
  }
  const differing = `${selectDistinct("mysql_query_rules_fast_routing", FAST_ROUTING_COLUMNS)} HAVING sum(place)<7`;
  for (const [places, ...cells] of await session.queryArrays(differing)) {
    for (const place of placesOf(places)) snapshot.fastRouting[place].add(describeFastRoute(cells));
  }
  return snapshot;
}

/** Each distinct row once, after a bit mask of the places that hold it. */
function selectDistinct(table: string, columns: string): string {
  const copies = [`runtime_${table}`, `main.${table}`, `disk.${table}`].map(
    (copy, index) => `SELECT ${2 ** index} AS place,${columns} FROM ${copy}`,
  );
  return `SELECT sum(place),${columns} FROM (${copies.join(" UNION ALL ")}) GROUP BY ${columns}`;
}

function placesOf(mask: Cell | undefined): Place[] {
  return PLACES.filter((_, index) => Number(mask) & (2 ** index));
}

function describeFastRoute([account, schema, flag, hostgroup, comment]: Cell[]): string {
  const [who, where, note] = [account, schema, comment].map((text) => JSON.stringify(text));
  return `Fast route of ${who} in ${where} (flag ${flag}, comment ${note}) to hostgroup ${hostgroup}`;
}

export async function readRuntimeRules(session: Session, condition: string): Promise<RuleRow[]> {
  const rows = await session.queryArrays(`SELECT ${COLUMNS.join()} FROM runtime_mysql_query_rules WHERE ${condition}`);
  return rows.map(parseRow);
}

export async function readRuntimeFastRouting(session: Session): Promise<Set<string>> {
  const rows = await session.queryArrays(`SELECT ${FAST_ROUTING_COLUMNS} FROM runtime_mysql_query_rules_fast_routing`);
  return new Set(rows.map(describeFastRoute));
}

export async function hasFastRouting(session: Session): Promise<boolean> {
  return (await session.queryArrays("SELECT 1 FROM main.mysql_query_rules_fast_routing LIMIT 1")).length > 0;
}

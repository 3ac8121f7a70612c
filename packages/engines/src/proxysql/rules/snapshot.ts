import type { Cell, Session } from "../../wire/session.ts";
import { untilLoad } from "../until-load.ts";
import { COLUMNS, parseRow, type RuleRow, type RuleTable } from "./row.ts";

type Place = "runtime" | "memory" | "disk";

/** A proxy's three copies of its rules. Fast-routing rows that all three hold are left out: there can be millions. */
export type Snapshot = Record<Place, RuleTable> & { fastRouting: Record<Place, Set<string>> };

/** What is in force. */
interface Runtime {
  rules: RuleTable;
  hasFastRouting: boolean;
}

const FAST_ROUTING_COLUMNS = "username,schemaname,flagIN,destination_hostgroup,comment";

export const readRuntime = untilLoad(["mysql_query_rules"], async (session): Promise<Runtime> => {
  // The added row, with no rule id, says whether there are fast routes.
  const rows = await session.queryArrays(
    `SELECT ${COLUMNS.join()} FROM runtime_mysql_query_rules UNION ALL
     SELECT ${COLUMNS.map(() => "NULL").join()} WHERE EXISTS (SELECT 1 FROM runtime_mysql_query_rules_fast_routing)`,
  );
  const rules = rows.filter(([id]) => id !== null).map(parseRow);
  return { rules: new Map(rules.map((row) => [row.rule_id, row])), hasFastRouting: rules.length < rows.length };
});

export async function readSnapshot(session: Session): Promise<Snapshot> {
  const { rules, hasFastRouting } = await readRuntime(session);
  const snapshot = {
    runtime: rules,
    memory: new Map<string, RuleRow>(),
    disk: new Map<string, RuleRow>(),
    fastRouting: { runtime: new Set<string>(), memory: new Set<string>(), disk: new Set<string>() },
  };
  const stored = ["memory", "disk"] as const;
  for (const [mask, ...cells] of await session.queryArrays(
    selectDistinct("mysql_query_rules", COLUMNS.join(), stored),
  )) {
    const row = parseRow(cells);
    for (const place of placesIn(mask, stored)) snapshot[place].set(row.rule_id, row);
  }
  const places: readonly Place[] = hasFastRouting ? [...stored, "runtime"] : stored;
  const routes = selectDistinct("mysql_query_rules_fast_routing", FAST_ROUTING_COLUMNS, places);
  for (const [mask, ...cells] of await session.queryArrays(`${routes} HAVING count(*)<3`)) {
    for (const place of placesIn(mask, places)) snapshot.fastRouting[place].add(describeFastRoute(cells));
  }
  return snapshot;
}

/** Each distinct row once, after a bit mask of the `places` that hold it. */
function selectDistinct(table: string, columns: string, places: readonly Place[]): string {
  const names = { runtime: `runtime_${table}`, memory: `main.${table}`, disk: `disk.${table}` };
  const copies = places.map((place, index) => `SELECT ${2 ** index} AS place,${columns} FROM ${names[place]}`);
  return `SELECT sum(place),${columns} FROM (${copies.join(" UNION ALL ")}) GROUP BY ${columns}`;
}

function placesIn<T extends Place>(mask: Cell | undefined, places: readonly T[]): T[] {
  return places.filter((_, index) => Number(mask) & (2 ** index));
}

function describeFastRoute([account, schema, flag, hostgroup, comment]: Cell[]): string {
  const [who, where, note] = [account, schema, comment].map((text) => JSON.stringify(text));
  return `Fast route of ${who} in ${where} (flag ${flag}, comment ${note}) to hostgroup ${hostgroup}`;
}

export async function readRuntimeFastRouting(session: Session): Promise<Set<string>> {
  const rows = await session.queryArrays(`SELECT ${FAST_ROUTING_COLUMNS} FROM runtime_mysql_query_rules_fast_routing`);
  return new Set(rows.map(describeFastRoute));
}

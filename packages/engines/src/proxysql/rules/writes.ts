import { quote } from "../quote.ts";
import { adoptedFrom, unloadedChanges } from "./edits.ts";
import { isTombstone, OUR_COLUMNS } from "./mark.ts";
import { COLUMNS, DEFAULTS, differingColumns, type RuleRow, type RuleTable } from "./row.ts";
import type { Snapshot } from "./snapshot.ts";

/** One row of the memory table replaced in one step. The admin port has no transactions. */
export type Write = { before: RuleRow; after: RuleRow | undefined } | { before: undefined; after: RuleRow };

const ROWS_PER_INSERT = 200;

export function afterWrites(table: RuleTable, writes: Write[]): RuleTable {
  const result = new Map(table);
  for (const { before, after } of writes) {
    if (before) result.delete(before.rule_id);
    if (after) result.set(after.rule_id, after);
  }
  return result;
}

/** Puts back whatever we wrote to memory and did not load. */
export function undoWrites(snapshot: Snapshot, installationId: string): Write[] {
  return unloadedChanges(snapshot, installationId).flatMap((change) => {
    const original = snapshot.runtime.get(adoptedFrom(change, snapshot.memory, installationId) ?? change.id);
    return change.after ? [{ before: change.after, after: original }] : [];
  });
}

export function tombstoneDeletions(memory: RuleTable, installationId: string): Write[] {
  return [...memory.values()]
    .filter((row) => isTombstone(row, installationId))
    .map((row) => ({ before: row, after: undefined }));
}

export function toStatements(writes: Write[]): string[] {
  const statements: string[] = [];
  const inserted: RuleRow[] = [];
  for (const { before, after } of writes) {
    if (before === undefined) inserted.push(after);
    else if (after === undefined) statements.push(`DELETE FROM mysql_query_rules WHERE ${stillIs(before)}`);
    else {
      const settings = differingColumns(before, after).map((column) => `${column}=${value(after[column])}`);
      statements.push(`UPDATE mysql_query_rules SET ${settings.join(",")} WHERE ${stillIs(before)}`);
    }
  }
  while (inserted.length > 0) statements.push(insert(inserted.splice(0, ROWS_PER_INSERT)));
  return statements;
}

function insert(rows: RuleRow[]): string {
  const columns = COLUMNS.filter(
    (column) => OUR_COLUMNS.includes(column) || rows.some((row) => row[column] !== DEFAULTS[column]),
  );
  const tuples = rows.map((row) => `(${columns.map((column) => value(row[column])).join(",")})`);
  return `INSERT INTO mysql_query_rules (${columns.join(",")}) VALUES ${tuples.join(",")}`;
}

function stillIs(row: RuleRow): string {
  return `rule_id=${value(row.rule_id)} AND attributes=${quote(row.attributes)}`;
}

/** Plain whole numbers and digests stay readable. A text column stores such a number as the same text. */
function value(cell: string | null): string {
  if (cell !== null && /^(0|-?[1-9]\d{0,14})$/.test(cell)) return cell;
  return cell !== null && /^0x[0-9A-F]{16}$/.test(cell) ? `'${cell}'` : quote(cell);
}

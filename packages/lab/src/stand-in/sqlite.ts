import type { DatabaseSync, SQLInputValue } from "node:sqlite";
import type { Cell } from "./wire/answers.ts";

export type SqliteRow = Record<string, SQLInputValue>;

export function insertRows(db: DatabaseSync, table: string, rows: SqliteRow[]): void {
  for (const [columns, alike] of Map.groupBy(rows, (row) => Object.keys(row).join(","))) {
    const insert = db.prepare(`INSERT INTO ${table} (${columns}) VALUES (${columns.replace(/\w+/g, "?")})`);
    // A number would be bound as a REAL, and read back from a text column as "1.0".
    for (const row of alike)
      insert.run(...Object.values(row).map((value) => (Number.isInteger(value) ? BigInt(value as number) : value)));
  }
}

export function replaceRows(db: DatabaseSync, table: string, rows: SqliteRow[]): void {
  db.exec(`DELETE FROM ${table}`);
  insertRows(db, table, rows);
}

/** Runs the first statement in the text and ignores the rest. */
export function runStatement(
  db: DatabaseSync,
  sql: string,
): { columns: string[]; rows: Cell[][] } | { changes: number } {
  const statement = db.prepare(sql);
  const columns = statement.columns().map(({ name }) => name);
  if (columns.length === 0) return { changes: Number(statement.run().changes) };
  statement.setReadBigInts(true);
  statement.setReturnArrays(true);
  const rows = statement.all() as unknown as (Cell | Uint8Array)[][];
  return {
    columns,
    rows: rows.map((row) => row.map((cell) => (cell instanceof Uint8Array ? Buffer.from(cell).toString() : cell))),
  };
}

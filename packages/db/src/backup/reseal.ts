import pg from "pg";
import { createSecrets } from "../secrets.ts";
import type { Sql } from "../store.ts";
import { quote, readSealableColumns } from "./catalog.ts";

export interface Resealed {
  count: number;
  /** The columns, as `Table.column`, with a value that `from` does not open. Those values are left as they are. */
  unreadable: string[];
}

/**
 * Encrypts every stored credential again, under `to`. With the same secret twice it only checks them.
 * Call it inside a transaction.
 */
export async function reseal(sql: Sql, from: string, to: string): Promise<Resealed> {
  const [former, next] = [createSecrets(from), createSecrets(to)];
  const unreadable = new Set<string>();
  let count = 0;

  for (const table of await readSealableColumns(sql)) {
    const [name, column] = [quote(table), pg.escapeIdentifier(table.column)];
    function revive(key: string, value: unknown): unknown {
      if (!key.startsWith("sealed") || typeof value !== "string" || value === "") return value;
      try {
        const sealed = next.seal(former.open(value));
        count += 1;
        return sealed;
      } catch {
        unreadable.add(`${table.name}.${table.column}`);
        return value;
      }
    }
    // Wrapped as {column: value}, a sealed column looks like any other sealed key.
    const wrapped = `jsonb_build_object($1::text, ${column})::text`;
    const { rows } = await sql.query<{ ctid: string; json: string }>(
      `SELECT ctid, ${wrapped} AS json FROM ${name} WHERE ${wrapped} LIKE '%"sealed%' ${from === to ? "" : "FOR UPDATE"}`,
      [table.column],
    );
    for (const { ctid, json } of rows) {
      const resealed = JSON.stringify(JSON.parse(json, revive));
      if (from === to) continue;
      await sql.query(
        `UPDATE ${name} SET ${column} = (jsonb_populate_record(NULL::${name}, $1)).${column} WHERE ctid = $2`,
        [resealed, ctid],
      );
    }
  }
  return { count, unreadable: [...unreadable] };
}

import pg from "pg";
import { Prisma } from "../generated/client.ts";
import type { Sql } from "../store.ts";
import type { Header, Relation, Table } from "./archive.ts";

/** Cachedeck's own tables. Another program's tables in `public`, and the short-lived job queue, are not among them. */
const OUR_TABLES = `
  SELECT c.oid, n.nspname AS schema, c.relname AS name, c.relkind, c.relpartbound, c.reloptions
  FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
  WHERE c.relkind IN ('r', 'p') AND (n.nspname = 'history' OR n.nspname = 'public' AND c.relname = ANY ($1))`;

async function describe<Row extends pg.QueryResultRow>(sql: Sql, query: string): Promise<Row[]> {
  return (await sql.query<Row>(`WITH ours AS (${OUR_TABLES}) ${query}`, [Object.values(Prisma.ModelName)])).rows;
}

export function quote({ schema, name }: Relation): string {
  return `${pg.escapeIdentifier(schema)}.${pg.escapeIdentifier(name)}`;
}

export function quoteWithColumns(table: Table): string {
  return `${quote(table)} (${table.columns.map(pg.escapeIdentifier).join(", ")})`;
}

export function readTables(sql: Sql): Promise<Table[]> {
  return describe(
    sql,
    `SELECT t.schema, t.name, pg_get_partkeydef(t.oid) AS "partitionKey",
       ARRAY(SELECT attname::text FROM pg_attribute
             WHERE attrelid = t.oid AND t.relkind = 'r' AND attnum > 0 AND NOT attisdropped AND attgenerated = ''
             ORDER BY attnum) AS columns,
       (SELECT json_build_object('schema', p.schema, 'name', p.name, 'bounds', pg_get_expr(t.relpartbound, t.oid),
                                 'options', t.reloptions)
        FROM pg_inherits JOIN ours p ON p.oid = inhparent WHERE inhrelid = t.oid) AS "partitionOf"
     FROM ours t ORDER BY (SELECT count(*) FROM pg_partition_ancestors(t.oid)), t.schema, t.name`,
  );
}

/** The tables that are not partitions, as a list for LOCK, TRUNCATE or DROP. */
export async function listRootTables(sql: Sql): Promise<string> {
  return (await readTables(sql))
    .filter((table) => !table.partitionOf)
    .map(quote)
    .join(", ");
}

export function readSequences(sql: Sql): Promise<Header["sequences"]> {
  return describe(
    sql,
    `SELECT schemaname AS schema, sequencename AS name, last_value::text AS "lastValue" FROM pg_sequences
     WHERE last_value IS NOT NULL AND (schemaname = 'history' OR schemaname = 'public' AND sequencename IN (
       SELECT relname FROM pg_depend JOIN ours ON ours.oid = refobjid JOIN pg_class s ON s.oid = objid))`,
  );
}

export function readForeignKeys(sql: Sql): Promise<{ drop: string; add: string }[]> {
  return describe(
    sql,
    `SELECT format('ALTER TABLE %I.%I DROP CONSTRAINT %I', schema, name, conname) AS drop,
            format('ALTER TABLE %I.%I ADD CONSTRAINT %I %s', schema, name, conname, pg_get_constraintdef(k.oid)) AS add
     FROM pg_constraint k JOIN ours ON ours.oid = conrelid WHERE contype = 'f' AND conparentid = 0`,
  );
}

/** Text columns named `sealed*`, and the entities' JSON columns, which may hold keys so named. */
export function readSealableColumns(sql: Sql): Promise<(Relation & { column: string })[]> {
  return describe(
    sql,
    `SELECT schema, name, attname AS column FROM ours JOIN pg_attribute ON attrelid = ours.oid AND NOT attisdropped
     WHERE schema = 'public' AND (attname LIKE 'sealed%' OR atttypid = 'jsonb'::regtype) ORDER BY 2, 3`,
  );
}

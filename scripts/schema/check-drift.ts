import { startScratchPostgres } from "@cachedeck/db/embedded/scratch";
import { migrate } from "@cachedeck/db/migrate";
import { createDatabase, withClient } from "@cachedeck/db/session";
import { diffSchemas, readSchema } from "./diff.ts";

// Only `public` is Prisma's: the `history` schema is written by hand.
const DESCRIBE = `
  WITH tables AS (
    SELECT oid, relname FROM pg_class
    WHERE relnamespace = 'public'::regnamespace AND relkind = 'r' AND relname <> '_prisma_migrations')
  SELECT concat_ws(' ', 'column', relname || '.' || attname, format_type(atttypid, atttypmod),
                   CASE WHEN attnotnull THEN 'NOT NULL' END, 'DEFAULT ' || pg_get_expr(adbin, adrelid)) AS line
  FROM tables JOIN pg_attribute ON attrelid = tables.oid AND attnum > 0 AND NOT attisdropped
  LEFT JOIN pg_attrdef ON adrelid = attrelid AND adnum = attnum
  UNION ALL
  SELECT pg_get_indexdef(indexrelid) FROM tables JOIN pg_index ON indrelid = tables.oid
  UNION ALL
  SELECT concat_ws(' ', 'constraint', relname, conname, pg_get_constraintdef(c.oid))
  FROM tables JOIN pg_constraint c ON conrelid = tables.oid AND contype <> 'n'
  UNION ALL
  SELECT concat_ws(' ', 'enum', enumtypid::regtype, enumlabel) FROM pg_enum JOIN pg_type t ON t.oid = enumtypid
  WHERE typnamespace = 'public'::regnamespace`;

async function describe(databaseUrl: string): Promise<Set<string>> {
  const { rows } = await withClient(databaseUrl, (client) => client.query<{ line: string }>(DESCRIBE));
  return new Set(rows.map((row) => row.line));
}

await using postgres = await startScratchPostgres();
const migratedUrl = await createDatabase(postgres.url, "migrated");
const modelledUrl = await createDatabase(postgres.url, "modelled");
await migrate(migratedUrl);
const sql = await diffSchemas(postgres.url, [], readSchema());
await withClient(modelledUrl, (client) => client.query(sql));

const [migrated, modelled] = await Promise.all([describe(migratedUrl), describe(modelledUrl)]);
const drift = [
  ...[...modelled.difference(migrated)].map((line) => `only in prisma/schema: ${line}`),
  ...[...migrated.difference(modelled)].map((line) => `only in prisma/migrations: ${line}`),
];
if (drift.length > 0) {
  console.error(`${drift.join("\n")}\nWrite the missing migration with: npm run migration -- NAME`);
  process.exitCode = 1;
} else {
  console.log(`Migrations match the schema (${modelled.size} columns, indexes, keys and enum values).`);
}

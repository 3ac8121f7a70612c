import { createHash, randomUUID } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type pg from "pg";
import { withClient } from "./session.ts";

// The build keeps bundles at this file's depth, so the path also holds in an installed package.
const MIGRATIONS_FOLDER = join(import.meta.dirname, "../../../prisma/migrations");

// Prisma's own ledger, so that its tools agree on what has been applied.
const CREATE_LEDGER = `
  CREATE TABLE IF NOT EXISTS _prisma_migrations (
    id varchar(36) PRIMARY KEY,
    checksum varchar(64) NOT NULL,
    finished_at timestamptz,
    migration_name varchar(255) NOT NULL,
    logs text,
    rolled_back_at timestamptz,
    started_at timestamptz NOT NULL DEFAULT now(),
    applied_steps_count integer NOT NULL DEFAULT 0)`;

export type MigrationId = { name: string; checksum: string };
export type Migration = MigrationId & { sql: string };

export function readMigrations(): Migration[] {
  return readdirSync(MIGRATIONS_FOLDER)
    .sort()
    .map((name) => {
      const sql = readFileSync(join(MIGRATIONS_FOLDER, name, "migration.sql"), "utf8");
      return { name, sql, checksum: createHash("sha256").update(sql).digest("hex") };
    });
}

export async function readAppliedMigrations(client: pg.Client): Promise<MigrationId[]> {
  const { rows } = await client.query<MigrationId>(
    "SELECT migration_name AS name, checksum FROM _prisma_migrations ORDER BY 1",
  );
  return rows;
}

/** Throws when `applied` holds a migration that this version does not have. `subject` names its owner. */
export function pendingMigrations(applied: MigrationId[], subject: string): Migration[] {
  const known = readMigrations();
  for (const { name, checksum } of applied) {
    const migration = known.find((candidate) => candidate.name === name);
    if (!migration) {
      throw new Error(
        `The ${subject} was written by a newer Cachedeck or another program (migration ${name} is unknown here). ` +
          "Upgrade Cachedeck to use it. Nothing was changed.",
      );
    }
    if (migration.checksum !== checksum) {
      throw new Error(
        `The ${subject} was written by a build of Cachedeck whose migration ${name} differs from this one's. ` +
          "Use that build, or start with an empty database. Nothing was changed.",
      );
    }
  }
  return known.filter((migration) => !applied.some(({ name }) => name === migration.name));
}

/** Call inside a transaction. Holds off every other migration of this database until that ends. */
export async function lockMigrations(client: pg.Client): Promise<void> {
  await client.query("SELECT pg_advisory_xact_lock(hashtextextended('cachedeck migrations', 0))");
  await client.query(CREATE_LEDGER);
}

export async function applyMigrations(client: pg.Client, migrations: Migration[]): Promise<void> {
  for (const { name, checksum, sql } of migrations) {
    await client.query(sql);
    await client.query(
      `INSERT INTO _prisma_migrations (id, checksum, migration_name, finished_at, applied_steps_count)
       VALUES ($1, $2, $3, now(), 1)`,
      [randomUUID(), checksum, name],
    );
  }
}

/** Brings a database up to date, all or nothing. Safe when several processes start at once. */
export function migrate(databaseUrl: string): Promise<void> {
  return withClient(databaseUrl, async (client) => {
    await client.query("BEGIN");
    await lockMigrations(client);
    await applyMigrations(client, pendingMigrations(await readAppliedMigrations(client), "database"));
    await client.query("COMMIT");
  });
}

/** For work that must not change the schema. Throws unless the database is exactly at this version's. */
export async function requireMigrated(client: pg.Client): Promise<MigrationId[]> {
  const { rows } = await client.query("SELECT to_regclass('_prisma_migrations') AS ledger");
  const applied = rows[0].ledger ? await readAppliedMigrations(client) : [];
  if (applied.length === 0) throw new Error("The database holds no Cachedeck data yet. Run `cachedeck start` first.");
  if (pendingMigrations(applied, "database").length > 0) {
    throw new Error(
      "The database belongs to an older Cachedeck. Use that version, or upgrade it with `cachedeck start`.",
    );
  }
  return applied;
}

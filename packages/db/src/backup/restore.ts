import { pipeline } from "node:stream/promises";
import type pg from "pg";
import { from as copyFrom } from "pg-copy-streams";
import {
  applyMigrations,
  lockMigrations,
  pendingMigrations,
  readAppliedMigrations,
  readMigrations,
} from "../migrate.ts";
import { withClient } from "../session.ts";
import { damaged, type Header, header, readFrames, type Table } from "./archive.ts";
import { listRootTables, quote, quoteWithColumns, readForeignKeys } from "./catalog.ts";
import { reseal } from "./reseal.ts";

export interface RestoreOptions {
  databaseUrl: string;
  path: string;
  /** The secret of the installation being restored into. Credentials are encrypted again with it. */
  secret: string;
  /** The secret of the installation that was backed up, where the backup does not hold it. */
  formerSecret?: string;
  replace?: boolean;
  ignoreSecret?: boolean;
}

export interface Restored {
  createdAt: string;
  rowCount: number;
  /** Credentials that no secret at hand opened. Empty unless `ignoreSecret` was set. */
  unreadable: string[];
}

/** One transaction: a backup that turns out to be damaged leaves the database as it was. */
export async function restoreBackup(options: RestoreOptions): Promise<Restored> {
  const { databaseUrl, path, secret } = options;
  await using frames = readFrames(path);
  const backup = parseHeader(path, (await frames.next()).value);
  const later = pendingMigrations(backup.migrations, "backup");

  async function* tableRows(): AsyncGenerator<Buffer> {
    while (true) {
      const { value } = await frames.next();
      if (!value) throw damaged(path);
      if (value.length === 0) return;
      yield value;
    }
  }

  return await withClient(databaseUrl, async (client) => {
    await client.query("SET statement_timeout = 0; BEGIN");
    await lockMigrations(client);
    await clear(client, options.replace);
    await applyMigrations(client, readMigrations().slice(0, backup.migrations.length));
    await client.query(`TRUNCATE ${await listRootTables(client)}`);

    const foreignKeys = await readForeignKeys(client);
    for (const { drop } of foreignKeys) await client.query(drop);
    let rowCount = 0;
    for (const table of backup.tables) {
      await createPartition(client, table);
      if (table.columns.length === 0) continue;
      const copy = client.query(copyFrom(`COPY ${quoteWithColumns(table)} FROM STDIN`));
      await pipeline(tableRows, copy);
      rowCount += copy.rowCount;
    }
    if (!(await frames.next()).done) throw damaged(path);
    for (const { add } of foreignKeys) await client.query(add);
    for (const sequence of backup.sequences) {
      await client.query("SELECT setval($1, $2)", [quote(sequence), sequence.lastValue]);
    }
    await applyMigrations(client, later);
    // The control services that ran then would otherwise count as alive here.
    await client.query(`DELETE FROM "ControlReplica"`);

    const { unreadable } = await reseal(client, options.formerSecret ?? backup.secret ?? secret, secret);
    if (unreadable.length > 0 && !options.ignoreSecret) {
      throw new Error(
        `The backup's passwords (${unreadable.join(", ")}) were encrypted with another secret. Nothing was changed.\n` +
          "Pass --secret-file with the file `secret` of the former data folder, or set CACHEDECK_SECRET to the " +
          "former value. If it is lost, pass --ignore-secret and enter the passwords again afterwards.",
      );
    }
    await client.query(`ANALYZE ${await listRootTables(client)}; COMMIT`);
    return { createdAt: backup.createdAt, rowCount, unreadable };
  });
}

function parseHeader(path: string, frame: Buffer | undefined): Header {
  try {
    return header.parse(JSON.parse(String(frame)));
  } catch {
    throw damaged(path);
  }
}

async function clear(client: pg.Client, replace = false): Promise<void> {
  const applied = await readAppliedMigrations(client);
  if (applied.length === 0) return;
  pendingMigrations(applied, "database");
  const { rowCount } = await client.query(`(SELECT FROM "User") UNION ALL (SELECT FROM "Cluster") LIMIT 1`);
  if (rowCount && !replace) {
    throw new Error("The database already has people or clusters. Pass --replace to overwrite all of its data.");
  }
  await client.query(
    `DROP TABLE ${await listRootTables(client)} CASCADE; DROP SCHEMA IF EXISTS history CASCADE; DELETE FROM _prisma_migrations`,
  );
}

/** History makes its partitions as time passes, so no migration does. */
async function createPartition(client: pg.Client, table: Table): Promise<void> {
  const { partitionOf, partitionKey } = table;
  if (!partitionOf) return;
  await client.query(
    `CREATE TABLE IF NOT EXISTS ${quote(table)} PARTITION OF ${quote(partitionOf)} ${partitionOf.bounds}
     ${partitionKey ? `PARTITION BY ${partitionKey}` : ""} ${partitionOf.options ? `WITH (${partitionOf.options})` : ""}`,
  );
}

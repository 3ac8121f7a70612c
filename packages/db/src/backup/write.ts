import { existsSync } from "node:fs";
import { rename, rm } from "node:fs/promises";
import type pg from "pg";
import { to as copyTo } from "pg-copy-streams";
import { requireMigrated } from "../migrate.ts";
import { withClient } from "../session.ts";
import { FORMAT, type Header, writeFrames } from "./archive.ts";
import { listRootTables, quoteWithColumns, readSequences, readTables } from "./catalog.ts";

/** Writes one consistent snapshot, also while Cachedeck runs. Returns the number of rows. */
export async function writeBackup(databaseUrl: string, path: string, secret?: string): Promise<number> {
  if (existsSync(path)) throw new Error(`${path} exists already. Choose another name.`);
  const draft = `${path}.${process.pid}.partial`;
  let rowCount = 0;

  async function* frames(client: pg.Client, header: Header): AsyncGenerator<Buffer> {
    yield Buffer.from(JSON.stringify(header));
    for (const table of header.tables.filter(({ columns }) => columns.length > 0)) {
      const rows = client.query(copyTo(`COPY ${quoteWithColumns(table)} TO STDOUT`));
      yield* rows;
      yield Buffer.alloc(0);
      rowCount += rows.rowCount;
    }
  }

  try {
    await withClient(databaseUrl, async (client) => {
      const migrations = await requireMigrated(client);
      const roots = await listRootTables(client);
      // Locked before the snapshot is taken, so that retention cannot drop a partition that the snapshot lists.
      await client.query(`SET datestyle = ISO; SET timezone = UTC; SET statement_timeout = 0;
        BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; LOCK ${roots} IN ACCESS SHARE MODE`);
      const tables = await readTables(client);
      const sequences = await readSequences(client);
      const createdAt = new Date().toISOString();
      await writeFrames(draft, frames(client, { format: FORMAT, createdAt, migrations, tables, sequences, secret }));
    });
    await rename(draft, path);
    return rowCount;
  } finally {
    await rm(draft, { force: true });
  }
}

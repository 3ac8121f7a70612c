import { SHOP_SCHEMA } from "../servers/accounts.ts";
import { runSql } from "../servers/client.ts";
import { TABLES } from "./schema.ts";

const DIGIT = `(${Array.from({ length: 10 }, (_, digit) => `SELECT ${digit} AS d`).join(" UNION ALL ")})`;

/** Creates and fills the sample shop, unless it is there already. */
export async function loadShop({ rootUrl }: { rootUrl: string }): Promise<void> {
  const inShop = [`CREATE DATABASE IF NOT EXISTS ${SHOP_SCHEMA}`, `USE ${SHOP_SCHEMA}`];
  const tables = Object.entries(TABLES);
  const loaded = await runSql(
    rootUrl,
    ...inShop,
    ...tables.map(([name, { columns }]) => `CREATE TABLE IF NOT EXISTS ${name} (${columns})`),
    "SELECT 1 FROM settings LIMIT 1",
  );
  if (loaded.length > 0) return;

  await runSql(
    rootUrl,
    ...inShop,
    `CREATE TEMPORARY TABLE numbers (n INT PRIMARY KEY) ENGINE = MEMORY
       SELECT 1 + a.d + 10 * b.d + 100 * c.d + 1000 * d.d + 10000 * e.d AS n
       FROM ${["a", "b", "c", "d", "e"].map((alias) => `${DIGIT} ${alias}`).join(", ")}`,
    "BEGIN",
    ...tables.map(
      ([name, { rows, values }]) => `INSERT INTO ${name} SELECT ${values} FROM numbers WHERE n <= ${rows} ORDER BY n`,
    ),
    "COMMIT",
    `ANALYZE TABLE ${Object.keys(TABLES).join(", ")}`,
  );
}

import type { Query, Variant } from "../generated/client.ts";
import type { Sql } from "../store.ts";

/* A proxy can bring 20,000 of each at once. Prisma would take seconds over them, and keep the memory. */

export type QueryName = Pick<Query, "schema" | "fingerprint" | "text">;
type NewVariant = Omit<Variant, "id" | "clusterId" | "schema" | "account"> &
  Record<"schema" | "account", string | null>;

function columnsOf<Row>(rows: readonly Row[], names: readonly (keyof Row)[]): unknown[][] {
  return names.map((name) => rows.map((row) => row[name]));
}

export async function insertQueries(
  sql: Sql,
  clusterId: number,
  names: readonly QueryName[],
): Promise<Pick<Query, "id" | "schema" | "fingerprint">[]> {
  if (names.length === 0) return [];
  const { rows } = await sql.query(
    `INSERT INTO "Query" ("clusterId", schema, fingerprint, text)
     SELECT $1, * FROM unnest($2::text[], $3::text[], $4::text[]) RETURNING id, schema, fingerprint`,
    [clusterId, ...columnsOf(names, ["schema", "fingerprint", "text"])],
  );
  return rows;
}

export async function insertVariants(sql: Sql, clusterId: number, variants: readonly NewVariant[]): Promise<void> {
  if (variants.length === 0) return;
  await sql.query(
    `INSERT INTO "Variant" ("clusterId", "queryId", engine, digest, schema, account, text, truncated, prepared, unsupported)
     SELECT $1, id, engine, digest, coalesce(schema, ''), coalesce(account, ''), text, truncated, prepared, unsupported
     FROM unnest($2::int[], $3::text[], $4::text[], $5::text[], $6::text[], $7::text[], $8::bool[], $9::bool[], $10::text[])
       AS given(id, engine, digest, schema, account, text, truncated, prepared, unsupported)`,
    [
      clusterId,
      ...columnsOf(variants, [
        "queryId",
        "engine",
        "digest",
        "schema",
        "account",
        "text",
        "truncated",
        "prepared",
        "unsupported",
      ]),
    ],
  );
}

import { readdirSync, readFileSync } from "node:fs";
import { PrismaPg } from "@prisma/adapter-pg";
import { bindMigrationAwareSqlAdapterFactory } from "@prisma/driver-adapter-utils";
import { SchemaEngine } from "@prisma/schema-engine-wasm";

export type SchemaFile = { path: string; content: string };

export const SCHEMA_FOLDER = "prisma/schema";

export function readSchema(): SchemaFile[] {
  return readdirSync(SCHEMA_FOLDER)
    .sort()
    .map((name) => ({ path: name, content: readFileSync(`${SCHEMA_FOLDER}/${name}`, "utf8") }));
}

/** The SQL that turns one Prisma schema into another. The engine wants a database, but compares only the texts. */
export async function diffSchemas(databaseUrl: string, from: SchemaFile[], to: SchemaFile[]): Promise<string> {
  const engine = await SchemaEngine.new(
    { datamodels: to.map((file) => [file.path, file.content]) },
    () => {},
    bindMigrationAwareSqlAdapterFactory(new PrismaPg({ connectionString: databaseUrl, allowExitOnIdle: true })),
  );
  const { stdout } = await engine.diff({
    from: from.length === 0 ? { tag: "empty" } : { tag: "schemaDatamodel", files: from },
    to: { tag: "schemaDatamodel", files: to },
    script: true,
    exitCode: false,
    filters: { externalTables: [], externalEnums: [] },
  });
  return stdout ?? "";
}

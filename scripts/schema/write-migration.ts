import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { basename } from "node:path";
import { startScratchPostgres } from "@cachedeck/db/embedded/scratch";
import { diffSchemas, readSchema, SCHEMA_FOLDER, type SchemaFile } from "./diff.ts";

function git(...args: string[]): string {
  return execFileSync("git", args, { encoding: "utf8" });
}

function readCommittedSchema(): SchemaFile[] {
  return git("ls-tree", "--name-only", "HEAD", `${SCHEMA_FOLDER}/`)
    .trim()
    .split("\n")
    .map((path) => ({ path: basename(path), content: git("show", `HEAD:${path}`) }));
}

const name = process.argv[2] ?? "";
if (!/^[a-z][a-z0-9_]*$/.test(name)) {
  console.error("Usage: npm run migration -- name_in_snake_case");
  process.exit(2);
}

await using postgres = await startScratchPostgres();
const sql = await diffSchemas(postgres.url, readCommittedSchema(), readSchema());
if (sql.includes(";")) {
  const folder = `prisma/migrations/${String(readdirSync("prisma/migrations").length + 1).padStart(4, "0")}_${name}`;
  mkdirSync(folder);
  writeFileSync(`${folder}/migration.sql`, sql);
  console.log(`Wrote ${folder}/migration.sql`);
} else {
  console.log("The schema has not changed since the last commit.");
}

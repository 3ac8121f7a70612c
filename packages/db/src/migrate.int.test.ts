import { expect, onTestFinished, test } from "vitest";
import { migrate, readAppliedMigrations, readMigrations } from "./migrate.ts";
import { withClient } from "./session.ts";
import { createEmptyTestDatabase, createTestDatabase } from "./testing.ts";

test("racing starts apply each migration once", async () => {
  const { url, drop } = await createEmptyTestDatabase();
  onTestFinished(drop);
  await Promise.all([migrate(url), migrate(url), migrate(url)]);
  const applied = await withClient(url, readAppliedMigrations);
  expect(applied.map(({ name }) => name)).toEqual(readMigrations().map(({ name }) => name));
});

test.each([
  ["a newer version", "migration_name = '9999_future'", /newer Cachedeck.*9999_future/],
  ["a different build", "checksum = 'other'", /0001_entities differs/],
])("a database written by %s is refused", async (_name, change, message) => {
  const { url, drop } = await createTestDatabase();
  onTestFinished(drop);
  await withClient(url, (client) =>
    client.query(`UPDATE _prisma_migrations SET ${change} WHERE migration_name = '0001_entities'`),
  );
  await expect(migrate(url)).rejects.toThrow(message);
});

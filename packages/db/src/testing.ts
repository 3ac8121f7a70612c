import { randomBytes } from "node:crypto";
import { migrate } from "./migrate.ts";
import { createDatabase, withClient } from "./session.ts";
import { openStore, type Store } from "./store.ts";

export type TestDatabase = { url: string; drop(): Promise<void> };

/** A database with no tables, on the PostgreSQL that the integration tests share. */
export async function createEmptyTestDatabase(): Promise<TestDatabase> {
  const broker = process.env.TEST_POSTGRES_BROKER;
  if (!broker) throw new Error("Test databases exist only in files named *.int.test.ts.");
  const response = await fetch(broker);
  const serverUrl = await response.text();
  if (!response.ok) throw new Error(serverUrl);

  const name = `test_${randomBytes(6).toString("hex")}`;
  return {
    url: await createDatabase(serverUrl, name),
    async drop(): Promise<void> {
      await withClient(serverUrl, (client) => client.query(`DROP DATABASE ${name} WITH (FORCE)`));
    },
  };
}

export async function createTestDatabase(): Promise<TestDatabase> {
  const database = await createEmptyTestDatabase();
  await migrate(database.url);
  return database;
}

export const TEST_SECRET = "a secret that only the tests use";

/** A store on a database of its own, which closing it drops. */
export async function openTestStore(): Promise<Store & { databaseUrl: string }> {
  const { url: databaseUrl, drop } = await createTestDatabase();
  const store = await openStore({ databaseUrl, secret: TEST_SECRET, onError: () => {} });
  return { ...store, databaseUrl, close: () => store.close().then(drop) };
}

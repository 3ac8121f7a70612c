import { expect, onTestFinished, test } from "vitest";
import type { Job } from "./jobs.ts";
import { openStore } from "./store.ts";
import { createTestDatabase } from "./testing.ts";

test("questions asked together are all answered, also when they outnumber the workers", async () => {
  const database = await createTestDatabase();
  const store = await openStore({ databaseUrl: database.url, secret: "a secret of at least thirty-two characters" });
  onTestFinished(async () => {
    await store.close();
    await database.drop();
  });
  // If workers slept between jobs, 60 would take them 70 s.
  const double: Job<number, number> = { queue: "double", timeoutMs: 30_000 };
  const { promise: allAsked, resolve } = Promise.withResolvers<void>();
  await store.jobs.answer(double, (value) => allAsked.then(() => 2 * value));
  const values = [...Array(60).keys()];
  const answers = Promise.all(values.map((value) => store.jobs.ask(double, value)));
  await expect
    .poll(async () => (await store.pool.query("SELECT FROM pgboss.job")).rowCount, { timeout: 20_000 })
    .toBe(60);
  resolve();
  expect(await answers).toEqual(values.map((value) => 2 * value));
});

import { setImmediate } from "node:timers/promises";
import { expect, test } from "vitest";
import { staggered } from "./loop.ts";

test("staggered work waits for the piece before it, also when that fails", async () => {
  const inTurn = staggered(() => 60_000);
  const first = Promise.withResolvers<void>();
  let started = false;
  const failing = inTurn(() => first.promise);
  const second = inTurn(async () => {
    started = true;
  });
  await setImmediate();
  expect(started).toBe(false);
  first.reject(new Error("down"));
  await expect(failing).rejects.toThrow("down");
  await second;
  expect(started).toBe(true);
});

test("staggered work that hangs holds up the next only for its turn", async () => {
  const inTurn = staggered(() => 1);
  void inTurn(() => new Promise(() => {}));
  await expect(inTurn(async () => {})).resolves.toBeUndefined();
});

import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { createPacer } from "./pacer.ts";

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

async function runsUnderStorm(workMs) {
  const work = vi.fn(() => new Promise((resolve) => setTimeout(resolve, workMs)));
  const pacer = createPacer(work);
  for (let signal = 0; signal < 1000; signal++) {
    pacer.request(1000);
    await vi.advanceTimersByTimeAsync(10);
  }
  pacer.stop();
  return work.mock.calls.length;
}

test("a thousand signals in ten seconds make ten refreshes, and fewer when refreshing is slow", async () => {
  expect(await runsUnderStorm(50)).toBe(10);
  expect(await runsUnderStorm(1000)).toBe(3);
});

test("an urgent signal does not wait behind a lazy one", async () => {
  const work = vi.fn(async () => {});
  const pacer = createPacer(work);
  pacer.request(0);
  await vi.advanceTimersByTimeAsync(1);
  pacer.request(10_000);
  pacer.request(250);
  await vi.advanceTimersByTimeAsync(250);
  expect(work).toHaveBeenCalledTimes(2);
});

import { expect, test } from "vitest";
import { judgeWorkingSet } from "./working-set.ts";

test.each([
  [{ queries: 10_000, pagesRead: 100 }, 1, "fits"],
  [{ queries: 10_000, pagesRead: 2200 }, 0.875, "exceeds"],
  [{ queries: 10_000, pagesRead: 2200 }, 0.4, "warming"],
  [{ queries: 50, pagesRead: 2200 }, 1, "unknown"],
  [{ queries: 10_000 }, 1, "unknown"],
])("%j with %d of the pool used: %s", (counters, used, verdict) => {
  const gauges = { bufferPoolBytes: 2 ** 27, bufferPoolUsedBytes: used * 2 ** 27 };
  expect(judgeWorkingSet(counters, gauges).verdict).toBe(verdict);
});

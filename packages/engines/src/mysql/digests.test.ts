import { tableOf } from "@cachedeck/core/counters/table";
import { expect, test } from "vitest";
import { DIGEST_FIELDS, diffDigests } from "./digests.ts";

const row = (executions: bigint, firstSeen = 1n) => ({
  executions,
  timePs: 0n,
  cpuPs: 0n,
  rowsSent: 0n,
  rowsExamined: 0n,
  errors: 0n,
  firstSeen,
});

test("idle rows are left out, and new, fallen and re-created rows count from zero", () => {
  const before = { idle: row(7n), busy: row(7n), fallen: row(7n), recreated: row(7n) };
  const now = { idle: row(7n), busy: row(9n), fallen: row(4n), recreated: row(9n, 2n), new: row(3n) };
  const rises = {};
  const [first, second] = [before, now].map((rows) => tableOf(DIGEST_FIELDS, Object.entries(rows)));
  const reset = diffDigests(first, second, (key, { executions }) => {
    rises[key] = executions;
  });
  expect(rises).toEqual({
    busy: 2,
    fallen: 4,
    recreated: 9,
    new: 3,
  });
  expect([...reset]).toEqual(["fallen", "recreated"]);
});

import { expect, test } from "vitest";
import { ExecutionLog, trimLogs } from "./execution-log.ts";

const CLIENTS = [
  { account: "app", clientHost: "10.0.0.1" },
  { account: null, clientHost: null },
];
const executionAt = (n) => ({
  atMs: 1.8e12 + n + 0.25,
  durationMs: n / 2,
  key: 2 ** 32 - 1 - n,
  bareKey: n,
  ...CLIENTS[n % 2],
  cut: n % 3 === 0,
  warned: n % 5 === 0,
  failed: n % 7 === 0,
  inTransaction: n % 11 === 0,
});
const range = (from, to) => Array.from({ length: to - from }, (_, n) => executionAt(from + n));
const add = (log, from, to) => log.append(range(from, to), ({ account }) => (account ? 0 : 1));
const read = (log, afterMs = 0) => log.readAfter(afterMs, (number) => CLIENTS[number]);

test("gives back what it was given, as it grows and is cut", () => {
  const log = new ExecutionLog();
  for (let n = 0; n < 100; n += 10) add(log, n, n + 10);
  expect(read(log)).toEqual(range(0, 100));
  log.keepLast(95);
  expect(read(log)).toEqual(range(5, 100));
  log.keepAfter(executionAt(79).atMs);
  add(log, 100, 103);
  expect(read(log)).toEqual(range(80, 103));
  expect(read(log, executionAt(100).atMs)).toEqual(range(101, 103));
  expect(log.sinceMs).toBe(executionAt(79).atMs);
});

test("busy queries give way to slow ones when memory is short", () => {
  const logs = [50, 2000, 8000].map((length) => {
    const log = new ExecutionLog();
    add(log, 0, length);
    return log;
  });
  trimLogs(logs, 3000);
  const [slow, busy, busiest] = logs.map(({ length }) => length);
  expect(slow).toBe(50);
  expect(busy).toBeLessThan(busiest);
  expect(slow + busy + busiest).toBeGreaterThan(2990);
  expect(slow + busy + busiest).toBeLessThanOrEqual(3000);
});

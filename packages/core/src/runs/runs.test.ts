import fc from "fast-check";
import { expect, test } from "vitest";
import { describeCommand } from "./command.ts";
import { concurrencyCurves } from "./curves.ts";
import { formatRatio, runFigures } from "./figures.ts";
import { readReport } from "./parse/output.ts";
import { parseLabels } from "./run.ts";

const pass = (threads: number, qps: number) =>
  `Number of threads: ${threads} queries: ${qps * 2} (${qps}.00 per sec.) total time: 2.0s 95th percentile: 1.50\n`;
const figuresOf = (text: string) => runFigures({ report: readReport(text), host: null, observed: null, periodS: null });

test("a command keeps sysbench's harmless options and nothing else", () => {
  const command = "/usr/bin/sysbench oltp_read_only --mysql-user=app --mysql-password=secret --threads=8 run";
  expect(describeCommand(command.split(" "))).toBe("sysbench oltp_read_only … --threads=8 run");
});

test("no way of passing a password is kept", () => {
  const forms = (word: string) => [
    [`-p${word}`],
    ["--password", word],
    [`mysql://app:${word}@db`],
    ["-c", `MYSQL_PWD=${word} mysql`],
  ];
  fc.assert(
    fc.property(fc.oneof(fc.string({ minLength: 1 }), fc.constantFrom("run", "oltp_secret")), (word) => {
      for (const args of forms(word)) expect(describeCommand(["load", ...args])).toBe("load …");
    }),
    { seed: 7 },
  );
  expect(describeCommand(["mysql -psecret/word"])).toBe("…");
});

test("the client's CPU is never given as the server's", () => {
  const perf = (subject: string) =>
    `Performance counter stats for ${subject}: 400.00 msec task-clock 2.0 seconds time elapsed`;
  const client = figuresOf(pass(1, 100) + perf("'sysbench run'"));
  expect(client).toMatchObject({
    figures: { cpuMsPerQuery: null },
    notes: { cpuS: expect.stringContaining("client") },
  });
  expect(figuresOf(pass(1, 100) + perf("process id '71'")).figures.cpuMsPerQuery).toBe(2);
});

test("a sweep has a mean throughput, and no p95 of its own", () => {
  expect(figuresOf(pass(1, 100) + pass(2, 300)).figures).toMatchObject({
    qps: 200,
    p95Ms: null,
    threads: null,
    elapsedS: 4,
  });
});

test("runs that differ only in threads share a curve", () => {
  const run = (cache: string, threads: number) => ({
    name: `${cache}-${threads}`,
    labels: { cache, threads: String(threads) },
    report: readReport(pass(threads, 100)),
  });
  const curves = concurrencyCurves([run("on", 8), run("on", 1), run("off", 1)]);
  expect(curves.map(({ name, points }) => [name, points.map(({ threads }) => threads)])).toEqual([
    ["cache=on", [1, 8]],
    ["off-1", [1]],
  ]);
  expect(concurrencyCurves([run("on", 1), run("off", 1)])).toEqual([]);
});

test("labels are checked", () => {
  expect(parseLabels(["transport=socket", "flags = a=b"])).toEqual({ transport: "socket", flags: "a=b" });
  expect(() => parseLabels(["socket"])).toThrow("key=value");
  expect(() => parseLabels(["a=1", "a=2"])).toThrow("twice");
});

test("a large fall is given as a divisor", () => {
  expect([0.12 / 10.44, 0.517, 3.3].map(formatRatio)).toEqual(["÷87", "0.52×", "3.3×"]);
});

import { readFileSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { MAX_INTERVALS, toolReport } from "../run.ts";
import { findReport, MAX_OUTPUT_LENGTH, readReport } from "./output.ts";

const fixture = (name: string) => readFileSync(new URL(`../fixtures/${name}`, import.meta.url), "utf8");
const SYSBENCH = fixture("sysbench-1.0.txt");
const OLD_SYSBENCH = fixture("sysbench-0.5.txt");
const SEEDED = { seed: 7, numRuns: 300 };

const PASTES: Record<string, (text: string) => string> = {
  "as printed": (text) => text,
  "with Windows line ends": (text) => text.replaceAll("\n", "\r\n"),
  "with breaks turned to spaces": (text) => text.replace(/[ \n]+/g, " "),
  "with breaks removed": (text) => text.replaceAll("\n", ""),
  "with a web page's spaces": (text) => text.replaceAll(" ", "\u00a0"),
  "quoted in a mail": (text) => text.replace(/^/gm, "> "),
  "under a prompt": (text) => `\u001b[32mdba@db1\u001b[0m:~$ perf stat -r 3 -e cycles,cs -- ./load\n${text}$ `,
};

function perfText(locale: string, [cycles, instructions, switches, centiMs, elapsedMs]: number[], scope: string) {
  const number = (value = 0, digits = 0, useGrouping = true) =>
    value.toLocaleString(locale, { minimumFractionDigits: digits, useGrouping }).padStart(20);
  return `
 Performance counter stats for 'mysql -e select 9 cycles':

${number((centiMs ?? 0) / 100, 2)} msec task-clock${scope}    # ${number(0.012, 3)} CPUs utilized
${number(switches)}      context-switches${scope}  #  783.274 /sec
${number(cycles)}      cycles${scope}
${number(instructions)}      instructions${scope}    #  0.90  insn per cycle    (66.67%)
                 123      stalled-cycles-frontend
     <not supported>      cache-misses${scope}

${number((elapsedMs ?? 0) / 1000, 9, false)} seconds time elapsed

       0.002144000 seconds user
`;
}

describe("perf stat", () => {
  test("any counts come back from any locale, however they were pasted", () => {
    const counts = fc.array(fc.oneof(fc.nat(9999), fc.nat(), fc.integer({ min: 0, max: 1e13 })), {
      minLength: 3,
      maxLength: 3,
    });
    const locale = fc.constantFrom("en-US", "de-DE", "fr-FR", "de-CH", "en-IN", "sv-SE", "pt-BR", "es-ES");
    const paste = fc.constantFrom(...Object.values(PASTES));
    fc.assert(
      fc.property(
        counts,
        fc.nat(),
        fc.nat(9_999_999),
        locale,
        fc.constantFrom("", ":u"),
        paste,
        (some, centiMs, elapsedMs, name, scope, pasted) => {
          const [cycles, instructions, contextSwitches] = some;
          expect(readReport(pasted(perfText(name, [...some, centiMs, elapsedMs], scope))).perf).toEqual({
            cycles,
            instructions,
            contextSwitches,
            cpuS: centiMs / 100 / 1000,
            elapsedS: elapsedMs / 1000,
            cacheMisses: null,
            blockRequests: null,
            ofClient: true,
          });
        },
      ),
      SEEDED,
    );
  });

  test.each(Object.entries(PASTES))("perf 6.1's own table and -x form are read %s", (_, paste) => {
    for (const name of ["perf-6.1.txt", "perf-6.1.csv"]) {
      const { perf } = readReport(paste(fixture(name)));
      expect(perf).toEqual({ ...readReport(fixture(name)).perf, cycles: null, ofClient: false });
      expect(perf?.elapsedS).toBeCloseTo(0.1, 1);
      expect(perf?.cpuS).toBeGreaterThan(0);
    }
  });

  test.each([
    [
      "a decimal comma in the -x, form",
      "1,68,msec,task-clock,1682695,100,00,0,CPUs utilized\n54,,cs,1,100,00,,",
      { cpuS: 0.00168, contextSwitches: 54 },
    ],
    [
      "-x; with repeats",
      "1.11;msec;task-clock;24.72%;1109531;100.00\n181000000;;cycles:u;1.6%;1;100.00",
      { cycles: 181e6, elapsedS: null },
    ],
    [
      "JSON",
      '{"counter-value" : "54.000000", "unit" : "", "event" : "cs", "event-runtime" : 1}',
      { contextSwitches: 54 },
    ],
    ["-x, as a spreadsheet saves it", '"1.5","msec","task-clock"\n54, , cs, 1', { cpuS: 0.0015, contextSwitches: 54 }],
    ["the mean of repeats", "12.615 +- 0.977 seconds time elapsed  ( +-  7.75% )", { elapsedS: 12.615 }],
    ["an old clock", "  1234.567890 task-clock (msec)  #  0.9 CPUs", { cpuS: 1.23456789 }],
    ["a clock in nanoseconds", "  1,500,000      task-clock  #  0.9 CPUs", { cpuS: 0.0015 }],
    [
      "hybrid cores",
      "1,000  cpu_atom/cpu-cycles/u  # 0.7 instructions  insn_per_cycle\n2,000  cpu_core/cpu-cycles/u",
      { cycles: 3000, instructions: null },
    ],
    ["rows for each CPU", "CPU0 187 cs CPU1 181 cs", { contextSwitches: 368 }],
    [
      "intervals",
      " 1.001230941   5  cs\n 2.001468420  <not counted>  cs\n 2.500000000   7  cs",
      { contextSwitches: 12, elapsedS: 2.5 },
    ],
    ["user and kernel apart", "10 cycles:u\n5 cycles:k", { cycles: 15 }],
    ["a whole beside its part", "10 cycles:u\n15 cycles", { cycles: 15 }],
    ["block requests", "80 block:block_rq_issue\n3 block:block_rq_complete", { blockRequests: 80 }],
  ])("reads %s", (_, text, figures) => {
    const { perf } = readReport(text);
    for (const [name, value] of Object.entries(figures)) {
      expect(perf).toMatchObject({ [name]: value === null ? null : expect.closeTo(value, 9) });
    }
  });

  test.each([
    ["\n\n 1,234 msec task-clock", 'Line 3: "1,234" could be 1234 or 1 and a fraction.'],
    ["\n 12.34 cycles", 'Line 2: "12.34" is not a whole count.'],
    ["1,234.567 cycles", "Line 1"],
    ["181 M cycles", 'Line 1: "181 M" is rounded.'],
    ["1.81235E+11,,cycles,1,100", 'Line 1: "1.81235E+11" is not a whole count.'],
    ["1.81235E+11\t\tcycles\t1", 'Line 1: "1.81235E+11" is not a whole count.'],
    ["1,81235E+11;;cycles;1;100", 'Line 1: "1,81235E+11" is not a whole count.'],
    ["1 cs\n1.0 seconds time elapsed\n2 cs\n2.0 seconds time elapsed", "Line 3: another perf stat output"],
    ["1,,cs,1,100.00\n2,,cs,1,100.00", "Line 2: another perf stat output"],
    ["FATAL: unable to connect to MySQL server", "no results"],
  ])("refuses %j, naming the cause", (text, message) => {
    expect(() => readReport(text)).toThrow(message);
  });

  test("the elapsed time shows which mark is the decimal one", () => {
    expect(readReport("1,234 msec task-clock\n2.000000000 seconds time elapsed").perf?.cpuS).toBe(1.234);
    expect(readReport("1,234 msec task-clock\n2,000000000 seconds time elapsed").perf?.cpuS).toBe(0.001234);
  });
});

describe("sysbench", () => {
  test.each(Object.entries(PASTES))("1.0 and 0.5 are read %s", (_, paste) => {
    expect(readReport(paste(SYSBENCH)).sysbench).toEqual({
      passes: [{ threads: 2, durationS: 3.0033, queries: 4736, qps: 1576.72, tps: 98.55, meanMs: 2.96, p95Ms: 5.67 }],
      intervals: [
        { atS: 1, qps: 1917.12, p95Ms: 5 },
        { atS: 2, qps: 1489, p95Ms: 5.67 },
        { atS: 3, qps: 1327.94, p95Ms: 5.67 },
      ],
    });
    expect(readReport(paste(OLD_SYSBENCH)).sysbench).toEqual({
      passes: [{ threads: 16, durationS: 4, queries: 40_000, qps: 10_000, tps: 500, meanMs: 31.95, p95Ms: 40.48 }],
      intervals: [
        { atS: 2, qps: 8820, p95Ms: 41.2 },
        { atS: 4, qps: 9180, p95Ms: 39.75 },
      ],
    });
  });

  test("a sweep keeps each pass, on one clock", () => {
    const { sysbench } = readReport(OLD_SYSBENCH + SYSBENCH);
    expect(sysbench?.passes.map(({ threads }) => threads)).toEqual([16, 2]);
    expect(sysbench?.intervals.map(({ atS }) => atS)).toEqual([2, 4, 5, 6, 7]);
  });

  test("the clock runs on across a checkpoint", () => {
    const text =
      "[ 1s ] Checkpoint report: queries: 10 (10.00 per sec.) total time: 1.0s queries performed: total time: 3.0s";
    expect(readReport(text).sysbench?.passes.map(({ durationS }) => durationS)).toEqual([1, 2]);
  });

  test("another percentile is not passed off as p95", () => {
    const { sysbench, warnings } = readReport(SYSBENCH.replace(/95(%|th)/g, "99$1"));
    expect([sysbench?.passes[0]?.p95Ms, sysbench?.intervals[0]?.p95Ms]).toEqual([null, null]);
    expect(warnings).toEqual([expect.stringContaining("percentile 99")]);
  });

  test("an interrupted run has a throughput and no p95", () => {
    const { sysbench, warnings } = readReport(SYSBENCH.slice(0, SYSBENCH.indexOf("[ 3s ]")));
    expect(sysbench?.passes).toMatchObject([{ durationS: 2, qps: 1703.06, p95Ms: null }]);
    expect(warnings).toHaveLength(1);
  });

  test("hours of intervals are thinned, keeping the worst p95", () => {
    const lines = Array.from(
      { length: 9000 },
      (_, at) => `[ ${at + 1}s ] thds: 8 tps: 1.00 qps: 20.00 (r/w/o: 1/1/1) lat (ms,95%): ${at === 77 ? 900 : 2}.00`,
    );
    const intervals = readReport(lines.join("\n")).sysbench?.intervals ?? [];
    expect(intervals.length).toBeLessThanOrEqual(MAX_INTERVALS);
    expect(intervals).toContainEqual({ atS: 80, qps: 20, p95Ms: 900 });
  });

  test("perf around sysbench gives both reports", () => {
    expect(readReport(SYSBENCH + fixture("perf-6.1.txt"))).toMatchObject({ sysbench: { passes: [{}] }, perf: {} });
  });
});

test("damaged output gives a valid report or a message with a line", () => {
  const whole = fc.constantFrom(SYSBENCH, OLD_SYSBENCH, fixture("perf-6.1.txt"), fixture("perf-6.1.csv"));
  fc.assert(
    fc.property(whole, fc.nat(1500), fc.nat(200), fc.string(), (text, at, length, noise) => {
      let report: unknown;
      try {
        report = findReport(text.slice(0, at) + noise + text.slice(at + length));
      } catch (error) {
        return expect((error as Error).message).toMatch(/^Line \d+: /);
      }
      expect(toolReport.safeParse(report).error).toBeUndefined();
    }),
    SEEDED,
  );
});

test.each([
  '"181,234,567",,cycles,1',
  "181,234,567;;cycles;1",
  "181.234.567;;cycles;1",
  "181\u00a0234\u00a0567;;cycles;1",
])("perf's CSV as a spreadsheet saves it keeps the whole count: %s", (row) =>
  expect(readReport(row).perf?.cycles).toBe(181_234_567),
);

test("output past the limit is refused", () => {
  expect(() => readReport(" ".repeat(MAX_OUTPUT_LENGTH + 1))).toThrow("longer than 5,000,000");
});

import { describe, expect, it } from "vitest";
import { figuresOf, percentilesOf } from "./figures.ts";
import { NO_COUNTS } from "./layout.ts";

/** `count` executions in the bucket that ends at `ms`. */
function distributionOf(...pairs: [ms: number, count: number][]) {
  const distribution = Array(450).fill(0);
  for (const [ms, count] of pairs) distribution[Math.round(50 * Math.log10(ms / 0.01))] = count;
  return distribution;
}

function figures(some, { distribution = [], ...rest } = {}) {
  const counts = { ...NO_COUNTS, ...some };
  return figuresOf({ counts, p95: percentilesOf(counts, distribution), polledMs: 10_000, ...rest });
}
const ran = (executions, costUs) => ({ executions, cpuExecutions: executions, cpuUs: executions * costUs });

describe("figures", () => {
  it("charge a call for misses and refreshes, and credit hits less refreshes", () => {
    expect(figures({ calls: 1000, hits: 800, refreshes: 50, callTimeUs: 500_000, ...ran(250, 2000) })).toMatchObject({
      callsPerSecond: 100,
      hitRatio: 0.8,
      meanMs: 0.5,
      cpuMsPerExecution: 2,
      cpuMsPerCall: expect.closeTo(0.5),
      cpuCores: 0.05,
      cpuSavedCores: 0.15,
    });
  });

  it("rank hits below every miss in the p95", () => {
    const distribution = distributionOf([1, 80], [100, 20]);
    const { p95Ms, backendP95Ms } = figures({ calls: 1000, hits: 900, ...ran(100, 1) }, { distribution });
    expect(p95Ms).toBeCloseTo(0.977, 2);
    expect(backendP95Ms).toBeCloseTo(97.7, 0);
  });

  it("mark a p95 whose histogram lacks many of the period's executions", () => {
    const notesWith = (count) =>
      figures({ calls: 100, ...ran(100, 1) }, { distribution: distributionOf([1, count]) }).notes;
    expect(notesWith(95)).toEqual({});
    expect(notesWith(40)).toMatchObject({ p95Ms: { code: "histogram-lags" }, backendP95Ms: { kind: "estimate" } });
  });

  it("give the p95 as a bound from a hit ratio of 95%", () => {
    expect(figures({ calls: 100, hits: 95 })).toMatchObject({ p95Ms: 0.1, notes: { p95Ms: { kind: "at-most" } } });
  });

  it("never state a confident 0% where the proxy's counts are in doubt", () => {
    const { hitRatio, notes } = figures({ calls: 100, doubtful: 40 });
    expect([hitRatio, notes.hitRatio.kind, notes.calls.kind]).toEqual([0, "at-least", "at-most"]);
  });

  it("take a query that only backends saw at its executions, with no hit ratio", () => {
    expect(figures({ ...ran(20, 1000), backendTimeUs: 60_000 })).toMatchObject({
      calls: 20,
      meanMs: 3,
      cpuMsPerCall: 1,
      hitRatio: null,
      notes: { calls: { kind: "estimate" }, hitRatio: { code: "not-proxied" } },
    });
  });

  it("do not take background refreshes for calls", () => {
    expect(figures({ refreshes: 5, ...ran(5, 2000) })).toMatchObject({ calls: 0, cpuSavedCores: -0.001 });
  });

  it.each([
    ["not-polled", { calls: 1 }, { polledMs: 0 }],
    ["no-calls", {}, {}],
    ["no-backend-figures", { calls: 10 }, {}],
    ["no-misses", { calls: 10, hits: 10 }, {}],
    ["no-cpu-timing", { calls: 10, executions: 10 }, {}],
  ])("explain a missing CPU cost as %s, and every other missing figure too", (code, counts, rest) => {
    const { notes, ...values } = figures(counts, rest);
    expect(notes.cpuMsPerExecution.code).toBe(code);
    for (const [name, value] of Object.entries(values)) expect(notes[name]?.kind === "unknown").toBe(value === null);
  });
});

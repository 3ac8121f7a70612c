import { describe, expect, test } from "vitest";
import { dueActions, planAutopilot, RETHINK_MS } from "./autopilot.ts";
import { CURVE_TTLS_MS } from "./forecast/curve.ts";
import { DEFAULT_SETTINGS } from "./settings.ts";

const LIMITS = { ...DEFAULT_SETTINGS.limits, minCores: 0.1, maxCaches: 2 };

/** One key, called five times a second, that costs `cores` uncached. The suggested TTL is 2 s. */
function query(queryId, cores, more = {}) {
  const curve = CURVE_TTLS_MS.map((ttlMs) => {
    const hitRatio = ttlMs / (ttlMs + 200);
    return { ttlMs, hitRatio, low: hitRatio - 0.03, high: hitRatio, saved: hitRatio };
  });
  const forecast = { curve, callsPerSecond: 5, cpuUs: cores * 200_000, timeUs: null };
  return { queryId, schema: "shop", text: `SELECT * FROM t${queryId}`, forecast, ...more };
}

const brief = (plan) => plan.map(({ kind, queryId, ttlMs }) => [kind, queryId, ttlMs]);

describe("autopilot's plan", () => {
  test("fills its places with the best candidates that the limits allow", () => {
    const candidates = [query(1, 0.2), query(2, 3), query(3, 9, { schema: "billing" }), query(4, 8), query(5, 1)];
    const plan = planAutopilot([], candidates, { ...LIMITS, schemas: ["shop"], deny: ["T4"] });
    expect(brief(plan)).toEqual([
      ["create", 2, 2000],
      ["create", 5, 2000],
    ]);
  });

  test("keeps a cache that earns too little to have been created, down to half of that", () => {
    const own = (earnedCores) => [query(1, 0.08, { ttlMs: 2000, earnedCores })];
    expect(planAutopilot([], [query(1, 0.08)], LIMITS)).toEqual([]);
    expect(planAutopilot(own(0.07), [], LIMITS)).toEqual([]);
    expect(brief(planAutopilot(own(0.04), [], LIMITS))).toEqual([["retire", 1, null]]);
  });

  test("does not judge a cache whose earnings are unknown", () => {
    expect(planAutopilot([query(1, 0, { ttlMs: 30_000, earnedCores: null })], [], LIMITS)).toEqual([]);
  });

  test.each([
    [3000, []],
    [10_000, [["retune", 1, 2000]]],
    [45_000, [["retune", 1, 30_000]]],
  ])("retunes a TTL of %i ms only if it is far off or over the limit", (ttlMs, actions) => {
    expect(brief(planAutopilot([query(1, 1, { ttlMs, earnedCores: 1 })], [], LIMITS))).toEqual(actions);
  });

  test("does not swap a cache for a better candidate", () => {
    const own = [1, 2].map((id) => query(id, 0.2, { ttlMs: 2000, earnedCores: 0.2 }));
    expect(planAutopilot(own, [query(3, 5)], LIMITS)).toEqual([]);
  });
});

describe("an action that is not urgent", () => {
  const retire = { kind: "retire", queryId: 1, ttlMs: null, reason: "", urgent: false };

  function firstTakenAtMs(isCalledFor) {
    let waiting = new Map();
    for (let nowMs = 0; nowMs < 10 * RETHINK_MS; nowMs += 60_000) {
      const next = dueActions(isCalledFor(nowMs) ? [retire] : [], waiting, nowMs, 30_000);
      if (next.due.length > 0) return nowMs;
      waiting = next.waiting;
    }
    return null;
  }

  test("is taken once it has been called for long enough", () => {
    expect(firstTakenAtMs(() => true)).toBe(RETHINK_MS);
  });

  test("is never taken on evidence that comes and goes", () => {
    expect(firstTakenAtMs((nowMs) => nowMs % 1_200_000 !== 0)).toBeNull();
  });
});

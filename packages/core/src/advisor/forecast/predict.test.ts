import { describe, expect, test } from "vitest";
import { pointAt, suggestTtl } from "./curve.ts";
import { NO_FILTER } from "./observation.ts";
import { predict } from "./predict.ts";

function seeded(seed) {
  let state = seed * 7919 + 12_345;
  return () => {
    state = (state * 16_807) % 2_147_483_647;
    return state / 2_147_483_647;
  };
}

const PER_SECOND = 40;
const KEYS = {
  uniform: (random) => [[0, Math.floor(random() * 300)]],
  zipf: (random) => [[0, Math.floor((1 - random() * (1 - 100_000 ** -0.1)) ** -10)]],
  unique: (random) => [[0, Math.floor(random() * 1e9)]],
  bursts(random) {
    const key = Math.floor(random() * 1e9);
    return random() < 0.25 ? [0, 150, 400, 700].map((afterMs) => [afterMs, key]) : [];
  },
};

function traffic(pattern, seconds, seed) {
  const random = seeded(seed);
  const calls = [];
  for (let atMs = 0; atMs < seconds * 1000; atMs += (-Math.log(random()) * 1000) / PER_SECOND) {
    for (const [afterMs, key] of KEYS[pattern](random)) calls.push({ atMs: atMs + afterMs, key, luck: random() });
  }
  return calls.sort((a, b) => a.atMs - b.atMs);
}

/** A cache written apart from the estimator's own replay. */
function serve(calls, ttlMs, proxies, { refreshAt = 1, purgeMs = Infinity } = {}) {
  const stored = new Map();
  const held = [];
  let purgeAtMs = purgeMs;
  const warm = calls.filter(({ atMs }) => atMs > ttlMs).length;
  const executions = [];
  let hits = 0;
  for (const call of calls) {
    for (; purgeAtMs <= call.atMs; purgeAtMs += purgeMs) {
      while (held[0]?.expiresAtMs < purgeAtMs) stored.delete(held.shift().name);
    }
    const name = `${call.key} ${Math.floor(call.luck * proxies)}`;
    const ageMs = call.atMs - (stored.get(name) ?? -Infinity);
    if (ageMs >= ttlMs * refreshAt) {
      stored.set(name, call.atMs);
      held.push({ name, expiresAtMs: call.atMs + ttlMs });
    }
    if (call.atMs <= ttlMs) continue;
    if (ageMs < ttlMs) hits++;
    if (ageMs >= ttlMs * refreshAt) executions.push(call);
  }
  return { hitRatio: hits / warm, passed: executions.length / warm, executions };
}

function observation(calls, spans, proxies) {
  const entries = new Map();
  const seen = calls.filter(({ atMs }) => spans.some(({ fromMs, toMs }) => atMs >= fromMs && atMs <= toMs));
  for (const { key } of seen) entries.set(key, entries.get(key) ?? entries.size);
  return {
    calls: seen.map(({ atMs, key }) => ({ atMs, entry: entries.get(key) })),
    entries: entries.size,
    spans,
    shares: Array(proxies).fill(1 / proxies),
    filter: NO_FILTER,
    earlier: null,
  };
}

const predictUncached = (seen, { refreshAt = 1, purgeMs = Infinity } = {}) =>
  predict(seen, { refreshAt, purgeMsAt: purgeMs < Infinity ? () => purgeMs : null });
const predictCached = (seen, { purgeMs = Infinity, ...filter }) =>
  predictUncached({ ...seen, filter: { ...filter, purgeMs } }, { purgeMs });

const MINUTE = [{ fromMs: 0, toMs: 60_000 }];
const LATER = Object.fromEntries(Object.keys(KEYS).map((pattern) => [pattern, traffic(pattern, 400, 2)]));

function expectNear(curve, pattern, proxies, engine = {}) {
  for (const ttlMs of [1000, 4000, 20_000, 60_000]) {
    const truth = serve(LATER[pattern], ttlMs, proxies, engine);
    const { hitRatio, low, high, saved } = pointAt(curve, ttlMs);
    expect(Math.abs(hitRatio - truth.hitRatio), `hits at ${ttlMs} ms`).toBeLessThan(0.05);
    expect(Math.abs(saved - (1 - truth.passed)), `saving at ${ttlMs} ms`).toBeLessThan(0.05);
    expect(low).toBeLessThanOrEqual(truth.hitRatio);
    expect(high).toBeGreaterThanOrEqual(truth.hitRatio);
  }
}

describe.each(Object.keys(KEYS))("a minute of %s keys", (pattern) => {
  const calls = traffic(pattern, 60, 1);

  test.each([1, 3])("forecasts the later hit ratio on %i proxies within 5 points", (proxies) => {
    const { curve, burstyUpToMs } = predictUncached(observation(calls, MINUTE, proxies));
    expectNear(curve, pattern, proxies);
    expect(burstyUpToMs !== null).toBe(pattern === "bursts");
  });

  test("allows for purges that take live entries", () => {
    const engine = { purgeMs: 7000 };
    expectNear(predictUncached(observation(calls, MINUTE, 1), engine).curve, pattern, 1, engine);
  });

  test("counts background refreshes as hits that save nothing", () => {
    expectNear(predictUncached(observation(calls, MINUTE, 1), { refreshAt: 0.5 }).curve, pattern, 1, {
      refreshAt: 0.5,
    });
  });
});

describe.each(["uniform", "zipf"])("%s keys", (pattern) => {
  test("are forecast from a sample that is mostly gaps", () => {
    const spans = Array.from({ length: 60 }, (_, n) => ({ fromMs: n * 5000, toMs: n * 5000 + 800 }));
    expectNear(predictUncached(observation(traffic(pattern, 300, 1), spans, 1)).curve, pattern, 1);
  });

  test.each([1, 3])("cached for 5 s on %i proxies are forecast for other TTLs from their misses", (proxies) => {
    const { executions, passed } = serve(traffic(pattern, 100, 1), 5000, proxies);
    const seen = observation(executions, [{ fromMs: 10_000, toMs: 100_000 }], proxies);
    expectNear(predictCached(seen, { ttlMs: 5000, refreshMs: 5000, passed }).curve, pattern, proxies);
  });
});

test("purges cost warm keys many points, which a forecast without them holds within its range", () => {
  const truth = serve(LATER.uniform, 20_000, 1, { purgeMs: 7000 }).hitRatio;
  const seen = observation(traffic("uniform", 60, 1), MINUTE, 1);
  const { hitRatio, low } = pointAt(predictUncached(seen, { purgeMs: 1e9 }).curve, 20_000);
  expect(hitRatio - truth).toBeGreaterThan(0.07);
  expect(low).toBeLessThan(truth);
});

test("keys that are cached on a purging proxy are forecast for other TTLs", () => {
  const engine = { purgeMs: 7000 };
  const { executions, passed } = serve(traffic("uniform", 300, 1), 20_000, 1, engine);
  const seen = observation(executions, [{ fromMs: 60_000, toMs: 300_000 }], 1);
  expectNear(predictCached(seen, { ttlMs: 20_000, refreshMs: 20_000, passed, ...engine }).curve, "uniform", 1, engine);
});

describe("bursts that a cache hides", () => {
  const { executions, passed } = serve(traffic("bursts", 100, 1), 5000, 1);
  const seen = observation(executions, [{ fromMs: 10_000, toMs: 100_000 }], 1);
  const filter = { ttlMs: 5000, refreshMs: 5000, passed };
  const truth = serve(LATER.bursts, 250, 1).hitRatio;

  test("give a shorter TTL a wide range", () => {
    const { curve, hidesBursts } = predictCached(seen, filter);
    expect(hidesBursts).toBe(true);
    expect(pointAt(curve, 250).low).toBeLessThan(truth);
    expect(pointAt(curve, 1000).high).toBeGreaterThan(serve(LATER.bursts, 1000, 1).hitRatio);
  });

  test("are forecast from the sample before the cache, where there is one", () => {
    const earlier = predictUncached(observation(traffic("bursts", 60, 3), MINUTE, 1)).curve;
    const { curve } = predictCached({ ...seen, earlier }, filter);
    expect(Math.abs(pointAt(curve, 250).hitRatio - truth)).toBeLessThan(0.05);
    expectNear(curve, "bursts", 1);
  });
});

test.each([200, 215, 230, 245])(
  "one hot key that a long TTL hides on two proxies is forecast after %i s",
  (seconds) => {
    const calls = traffic("unique", seconds, 1).flatMap((call, n) => (n % 7 === 0 ? [{ ...call, key: 1 }] : []));
    const { executions, passed } = serve(calls, 60_000, 2);
    const seen = observation(executions, [{ fromMs: 60_000, toMs: seconds * 1000 }], 2);
    const { curve } = predictCached(seen, { ttlMs: 60_000, refreshMs: 60_000, passed });
    expect(Math.abs(pointAt(curve, 1000).hitRatio - serve(calls, 1000, 2).hitRatio)).toBeLessThan(0.1);
  },
);

test("a sample that begins before the cache was in place still forecasts a shorter TTL", () => {
  const calls = traffic("uniform", 150, 1).map((call) => ({ ...call, key: call.key % 50 }));
  const executions = [
    ...calls.filter(({ atMs }) => atMs < 15_000),
    ...serve(calls, 5000, 1).executions.filter(({ atMs }) => atMs >= 15_000),
  ];
  const seen = observation(executions, [{ fromMs: 0, toMs: 150_000 }], 1);
  const { curve } = predictCached(seen, { ttlMs: 5000, refreshMs: 5000, passed: executions.length / calls.length });
  expect(Math.abs(pointAt(curve, 1000).hitRatio - serve(calls, 1000, 1).hitRatio)).toBeLessThan(0.15);
});

describe("the suggested TTL", () => {
  const curveOf = (pattern) => predictUncached(observation(traffic(pattern, 60, 1), MINUTE, 1)).curve;

  test("is short where a longer one adds little", () => {
    expect(suggestTtl(curveOf("bursts"), 60_000).ttlMs).toBe(1000);
  });

  test("never exceeds the staleness limit", () => {
    expect(suggestTtl(curveOf("uniform"), 8500).ttlMs).toBeLessThanOrEqual(8500);
  });

  test("is absent for keys that never repeat", () => {
    expect(suggestTtl(curveOf("unique"), 60_000)).toBeNull();
  });
});

import { loadavg } from "node:os";
import { parseArgs } from "node:util";
import { rounded } from "../measurement.ts";
import { measureForecasts, STATES, type Trial } from "./forecasts.ts";
import { measureRanking } from "./ranking.ts";
import { measureReadyset } from "./readyset.ts";
import { startRig } from "./rig.ts";

const STAGES = ["early", "late", "cachedFor5s", "cachedFor20s"] as const;
const points = (share: number): number => Math.round(share * 1000) / 10;

/** A cache's forecast of its own TTL is what it has measured, so that counts for nothing. */
const OWN_TTL_MS = { early: 0, late: 0, cachedFor5s: 5000, cachedFor20s: 20_000 };

function summarise(all: readonly Trial[], stage: (typeof STAGES)[number]): Record<string, number | string> {
  const trials = all.filter(({ ttlMs }) => ttlMs !== OWN_TTL_MS[stage]);
  const made = trials.flatMap(({ measured, [stage]: forecast }) => (forecast ? [{ ...forecast, measured }] : []));
  const errors = made.map(({ hitRatio, measured }) => Math.abs(hitRatio - measured));
  const mean = (values: number[]): number => values.reduce((sum, value) => sum + value, 0) / values.length;
  return {
    forecasts: `${made.length} of ${trials.length}`,
    meanError: points(mean(errors)),
    worstError: points(Math.max(...errors)),
    within5: errors.filter((error) => error <= 0.05).length,
    inRange: made.filter(({ low, high, measured }) => low <= measured && measured <= high).length,
    meanRange: points(mean(made.map(({ low, high }) => high - low))),
  };
}

const { values } = parseArgs({
  options: {
    seed: { type: "string", default: "1" },
    state: { type: "string", default: "busy" },
    all: { type: "boolean", default: false },
  },
});
const state = STATES.find((each) => each === values.state);
if (!state) throw new Error(`--state must be one of ${STATES.join(", ")}.`);
const seed = Number(values.seed);
await using rig = await startRig();
const [one, three, ranking, readyset] = await Promise.all([
  measureForecasts(rig, 1, state, seed),
  measureForecasts(rig, 3, state, seed),
  values.all && measureRanking(rig, seed),
  values.all && measureReadyset(rig, seed),
]);

const trials = [...one.trials, ...three.trials];
console.log(one.engines, `load average ${loadavg().map(rounded)}`);
console.table(
  trials.map(({ proxies, pattern, ttlMs, measured, callsPerSecond, ...stages }) => {
    const [after60s, after180s, cachedFor5s, cachedFor20s] = STAGES.map((stage) => stages[stage]).map(
      (point) => point && `${points(point.hitRatio)} (${points(point.low)}-${points(point.high)})`,
    );
    return {
      proxies,
      pattern,
      ttlMs,
      perSecond: rounded(callsPerSecond),
      measured: points(measured),
      after60s,
      after180s,
      cachedFor5s,
      cachedFor20s,
    };
  }),
);
const groups = Map.groupBy(
  trials,
  ({ bursty, tuned }) => `${bursty ? "bursty" : "steady"}, ${tuned ? "tuned to" : "held out"}`,
);
console.table(
  Object.fromEntries(
    STAGES.flatMap((stage) => [...groups].map(([name, group]) => [`${stage}: ${name}`, summarise(group, stage)])),
  ),
);
console.log(
  "Answers came this late, in ms. If many are seconds late, the keys did not follow their pattern:",
  one.lateMs,
  three.lateMs,
);
console.log(`Sampling used ${rounded(one.samplingCpuPct)}% and ${rounded(three.samplingCpuPct)}% of a backend core.`);
if (readyset) console.table(readyset);
if (ranking) {
  console.log(`The advisor's top 5 were forecast to free ${ranking.forecastCores} cores.`);
  console.table(ranking.rows);
}

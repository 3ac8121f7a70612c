import { loadavg } from "node:os";
import { parseArgs } from "node:util";
import { rounded } from "../measurement.ts";
import { measureForecasts, type Trial } from "./forecasts.ts";
import { measureRanking } from "./ranking.ts";
import { measureReadyset } from "./readyset.ts";
import { startRig } from "./rig.ts";

const STAGES = ["early", "late", "fromCached"] as const;
const points = (share: number): number => Math.round(share * 1000) / 10;

function summarise(trials: readonly Trial[], stage: (typeof STAGES)[number]): Record<string, number | string> {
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

const { values } = parseArgs({ options: { seed: { type: "string", default: "1" } } });
const seed = Number(values.seed);
await using rig = await startRig();
const [one, three, ranking, readyset] = await Promise.all([
  measureForecasts(rig, 1, seed),
  measureForecasts(rig, 3, seed),
  measureRanking(rig, seed),
  measureReadyset(rig, seed).catch((error: unknown) => ({ failed: String(error) })),
]);

const trials = [...one.trials, ...three.trials];
console.log(one.engines, `load average ${loadavg().map(rounded)}`);
console.table(
  trials.map(({ proxies, pattern, ttlMs, measured, callsPerSecond, early, late, fromCached }) => {
    const [after60s, after180s, cachedFor5s] = [early, late, fromCached].map(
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
console.table(readyset);
console.log(`Sampling used ${rounded(one.samplingCpuPct)}% and ${rounded(three.samplingCpuPct)}% of a backend core.`);
console.log(`The advisor's top 5 were forecast to free ${ranking.forecastCores} cores.`);
console.table(ranking.rows);

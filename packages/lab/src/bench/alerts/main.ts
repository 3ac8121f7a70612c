import { parseArgs } from "node:util";
import { createDraws } from "./draws.ts";
import { HELD_OUT_PATTERNS, type Pattern, TUNING_PATTERNS } from "./traffic.ts";
import { countFalseAlerts, type Fall, JUDGE_NAMES, timeDetection } from "./trials.ts";

const { values: options } = parseArgs({
  options: {
    seed: { type: "string", default: "6" },
    days: { type: "string", default: "300" },
    trials: { type: "string", default: "100" },
    tuning: { type: "boolean", default: false },
  },
});
const [seed, days, trials] = [Number(options.seed), Number(options.days), Number(options.trials)];
if (![seed, days, trials].every((value) => Number.isInteger(value) && value > 0)) {
  throw new Error("--seed, --days and --trials each take a whole number above 0.");
}
const draws = createDraws(seed);
const patterns: Record<string, Pattern> = { ...TUNING_PATTERNS, ...(options.tuning ? {} : HELD_OUT_PATTERNS) };

const DAYS_PER_CACHE = 2;
const FALLS: (Fall & { name: string; targetS: number })[] = [
  { name: "90% to 10%", to: 0.1, ageMs: 30 * 60_000, targetS: 30 },
  { name: "90% to 70%", to: 0.7, ageMs: 30 * 60_000, targetS: 180 },
  { name: "90% to 0%, 30 s old", to: 0, ageMs: 30_000, targetS: 30 },
];

function printRow(cells: readonly (string | number)[]): void {
  console.log(`| ${cells.join(" | ")} |`);
}

function printHead(title: string, cells: readonly string[]): void {
  console.log(`\n${title}\n`);
  printRow(cells);
  printRow(cells.map(() => "---"));
}

function describeDelays(delaysS: number[], targetS: number): string {
  const sorted = delaysS.toSorted((a, b) => a - b);
  const at = (share: number): string => {
    const delayS = sorted[Math.ceil(share * sorted.length) - 1] ?? Number.POSITIVE_INFINITY;
    return Number.isFinite(delayS) ? `${Math.round(delayS)} s` : "missed";
  };
  const inTime = sorted.filter((delayS) => delayS <= targetS).length / sorted.length;
  return `${at(0.5)}, ${at(0.95)}, ${Math.round(inTime * 100)}%`;
}

printHead("Delay: median, 95th percentile, share within the target", ["Fall", "Traffic", ...JUDGE_NAMES.slice(0, 2)]);
for (const fall of FALLS) {
  for (const name of [
    "steady",
    "over-dispersed",
    "bursty",
    "daily",
    "wild swings",
    "crawler visits",
    "step changes",
    "heavy tails",
  ]) {
    const pattern = patterns[name];
    if (!pattern) continue;
    const results = Array.from({ length: trials }, () => timeDetection(pattern, fall, draws));
    const delays = [0, 1].map((judge) => results.map((result) => result[judge] ?? 0));
    printRow([fall.name, name, ...delays.map((each) => describeDelays(each, fall.targetS))]);
  }
}

printHead("False alerts", ["Traffic", "Cache-days", ...JUDGE_NAMES]);
const caches = Math.ceil(days / DAYS_PER_CACHE);
for (const [name, pattern] of Object.entries(patterns)) {
  const results = Array.from({ length: caches }, () => countFalseAlerts(pattern, DAYS_PER_CACHE, draws));
  const totals = JUDGE_NAMES.map((_, judge) => results.reduce((sum, result) => sum + (result[judge] ?? 0), 0));
  printRow([name in HELD_OUT_PATTERNS ? `${name} (held out)` : name, caches * DAYS_PER_CACHE, ...totals]);
}
const { user, system } = process.cpuUsage();
console.log(`\nSeed ${seed}, ${Math.round((user + system) / 1e6)} s of CPU.`);

import { availableParallelism, cpus, loadavg, totalmem } from "node:os";
import { resolve } from "node:path";
import { parseArgs } from "node:util";
import { measureApply } from "./apply.ts";
import { generateMonth, type Month } from "./data/month.ts";
import { measureDisk } from "./disk.ts";
import { measureFleet } from "./fleet.ts";
import { measureGrowth } from "./growth.ts";
import { measureList } from "./list.ts";
import { type Bench, type Result, rounded, timed } from "./measurement.ts";
import { measurePolling } from "./polling.ts";
import { measureReads } from "./reads.ts";
import { measureScreens } from "./screens.ts";

const MEASUREMENTS: Record<string, (bench: Bench) => Promise<Result>> = {
  screens: measureScreens,
  reads: measureReads,
  list: measureList,
  disk: measureDisk,
  growth: measureGrowth,
  polling: measurePolling,
  fleet: measureFleet,
  apply: measureApply,
};

const AT_LEAST: Record<string, number> = { listSpeedup1h: 2, listSpeedup24h: 5, listSpeedup7d: 15 };
const AT_MOST: Record<string, number> = {
  slowestReadP95Ms: 100,
  diskRatio30d: 0.5,
  backendCpuPct: 0.5,
  proxyCpuPct: 0.2,
  fleetCores: 1,
  fleetRssMb: 500,
  applyMs1: 100,
  applyMs50: 500,
  screenColdMs: 1000,
  screenNavigationMs: 200,
  readGrowth10x: 10,
};

const USAGE = `Usage: npm run bench -- [--json] [--only NAME,NAME] [--product FOLDER]
  --only     ${Object.keys(MEASUREMENTS).join(", ")}
  --product  a built clone or an installed package to measure, instead of this one`;

function readOptions(): { json: boolean; names: string[]; productFolder: string } {
  try {
    const { values } = parseArgs({
      options: { json: { type: "boolean", default: false }, only: { type: "string" }, product: { type: "string" } },
    });
    const names = values.only?.split(",") ?? Object.keys(MEASUREMENTS);
    const unknown = names.find((name) => !Object.hasOwn(MEASUREMENTS, name));
    if (unknown !== undefined) throw new Error(`There is no measurement named "${unknown}".`);
    return { json: values.json, names, productFolder: resolve(values.product ?? `${import.meta.dirname}/../../../..`) };
  } catch (error) {
    console.error(`${(error as Error).message}\n${USAGE}`);
    process.exit(2);
  }
}

function judge(key: string, value: number | null): { value: number | null; target: string; met: boolean | null } {
  const [least, most = Number.POSITIVE_INFINITY] = [AT_LEAST[key], AT_MOST[key]];
  const target = least === undefined ? `at most ${most}` : `at least ${least}`;
  return { value, target, met: value === null ? null : value >= (least ?? Number.NEGATIVE_INFINITY) && value <= most };
}

const { json, names, productFolder } = readOptions();
const progress = (message: string): void => console.error(`${Math.round(performance.now() / 1000)} s: ${message}`);
let month: Promise<Month> | undefined;
const bench: Bench = { productFolder, progress, month: () => (month ??= generateMonth(bench)) };

const keys: Result["keys"] = {};
const details: Result["details"] = {
  machine: {
    cpu: cpus()[0]?.model,
    cores: availableParallelism(),
    memoryGb: rounded(totalmem() / 1e9),
    node: process.version,
    loadAtStart: loadavg()[0],
  },
};
for (const [name, measure] of Object.entries(MEASUREMENTS).filter(([name]) => names.includes(name))) {
  progress(`Measuring ${name}`);
  try {
    const { ms, value } = await timed(() => measure(bench));
    Object.assign(keys, value.keys);
    details[name] = { ...value.details, tookS: Math.round(ms / 1000) };
  } catch (error) {
    console.error(error);
    details[name] = { failed: String(error) };
    process.exitCode = 1;
  }
}
await month?.then(
  (generated) => generated[Symbol.asyncDispose](),
  () => {},
);

if (json) console.log(JSON.stringify({ ...keys, details }, null, 2));
else {
  console.dir(details, { depth: null, breakLength: 120 });
  console.table(Object.fromEntries(Object.entries(keys).map(([key, value]) => [key, judge(key, value)])));
}

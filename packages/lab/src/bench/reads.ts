import { LIST_SORTS } from "@cachedeck/core/history/ranking";
import { parseDuration } from "@cachedeck/core/time/duration";
import { type Generated, oddRange, rangeParams } from "./data/month.ts";
import { type Bench, percentile, type Result, timed } from "./measurement.ts";

const RANGES = ["15m", "1h", "24h", "7d", "30d", "5y"];
const TURNS = 5;
const RETIMED_READS = 6;
const RETIMED_TURNS = 40;

export interface Read {
  name: string;
  run(turn: number): Promise<unknown>;
}

/** The history reads behind the screens, over one length of range. */
export function readsOver({ product, cluster, workload, toMs }: Generated, range: string): Read[] {
  const lengthMs = parseDuration(range);
  const cachedId = workload.shapes.find(({ hitRatio }) => hitRatio > 0)?.queryId;
  const list = `/clusters/${cluster}/queries?limit=50`;
  const paths: Record<string, string> = {
    ...Object.fromEntries(LIST_SORTS.map((sort) => [`list by ${sort}`, `${list}&sort=${sort}`])),
    "list, a further page": `/clusters/${cluster}/queries?limit=100&offset=100`,
    "list, narrow search": `${list}&search=REVIEWS_12`,
    "list by p95, wide search": `${list}&search=created_at&sort=p95Ms`,
    "list of cached": `${list}&cached=true`,
    "cluster series": `/clusters/${cluster}/series?timeZone=Europe/Paris`,
    "cluster totals": `/clusters/${cluster}/totals?`,
    "query series": `/queries/${cachedId}/series?timeZone=Europe/Paris`,
    "query totals": `/queries/${cachedId}/totals?`,
    "query by node": `/queries/${cachedId}/nodes?`,
    "node series": `/nodes/${workload.proxyId}/series?`,
    "node totals": `/clusters/${cluster}/node-totals?`,
    markers: `/clusters/${cluster}/markers?`,
  };
  const compare = (turn: number): Promise<unknown> => {
    const after = oddRange(toMs, lengthMs, turn);
    const before = { fromMs: after.fromMs - lengthMs, toMs: after.fromMs };
    return product.call(
      "GET",
      `/clusters/${cluster}/compare?${rangeParams(before, "before")}&${rangeParams(after, "after")}`,
    );
  };
  return [
    ...Object.entries(paths).map(
      ([name, path]): Read => ({
        name: `${name}, ${range}`,
        run: (turn) => product.call("GET", `${path}&${rangeParams(oddRange(toMs, lengthMs, turn))}`),
      }),
    ),
    { name: `compare, ${range}`, run: compare },
  ];
}

export async function timeRead(read: Read, turns: number): Promise<number[]> {
  await read.run(turns);
  const timesMs: number[] = [];
  for (let turn = 0; turn < turns; turn++) timesMs.push((await timed(() => read.run(turn))).ms);
  return timesMs;
}

/** Finds the slowest reads by their median, and then times those often enough for a p95. */
export async function measureReads(bench: Bench): Promise<Result> {
  const month = await bench.month();
  const medians: [Read, number][] = [];
  for (const read of RANGES.flatMap((range) => readsOver(month, range))) {
    medians.push([read, percentile(await timeRead(read, TURNS), 0.5)]);
  }
  const p95Ms: Record<string, number> = {};
  for (const [read] of medians.toSorted((a, b) => b[1] - a[1]).slice(0, RETIMED_READS)) {
    p95Ms[read.name] = percentile(await timeRead(read, RETIMED_TURNS), 0.95);
  }
  return {
    keys: { slowestReadP95Ms: Math.max(...Object.values(p95Ms)) },
    details: { p95Ms, medianMs: Object.fromEntries(medians.map(([{ name }, ms]) => [name, ms])) },
  };
}

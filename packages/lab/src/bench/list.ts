import { deepStrictEqual } from "node:assert";
import { setTimeout as sleep } from "node:timers/promises";
import { DAY_MS, HOUR_MS } from "@cachedeck/core/time/units";
import type { BaselineRow } from "./data/clickhouse.ts";
import { oddRange, rangeParams } from "./data/month.ts";
import { type Bench, percentile, type Result, rounded, timed } from "./measurement.ts";

const RANGES = { "1h": HOUR_MS, "24h": DAY_MS, "7d": 7 * DAY_MS };
const TOP = 25;
const TURNS = 15;
/** A server that has been up for a while has compiled its hot code and opened its connections. */
const WARM_UP_CALLS = 50;
/** ClickHouse blocks this process. If the server closed its idle connection meanwhile, `fetch` must learn of it. */
const SETTLE_MS = 20;

interface List {
  items: BaselineRow[];
  from: string;
  to: string;
  sparklineStepMs: number;
}

/** The top 25 with p95 and sparklines: ours through HTTP with login, against ClickHouse in this process. */
export async function measureList(bench: Bench): Promise<Result> {
  const month = await bench.month();
  const baseline = await month.baseline();
  const result: Result = { keys: {}, details: { baseline: `ClickHouse ${baseline.version}` } };

  for (const [name, lengthMs] of Object.entries(RANGES)) {
    const ours = (turn: number): Promise<List> => {
      const range = rangeParams(oddRange(month.toMs, lengthMs, turn));
      return month.product.call("GET", `/clusters/${month.cluster}/queries?${range}&limit=${TOP}`);
    };
    const theirs = ({ from, to, sparklineStepMs }: List): BaselineRow[] =>
      baseline.listTop({ fromMs: Date.parse(from), toMs: Date.parse(to) }, TOP, sparklineStepMs);
    theirs(await ours(TURNS));
    await sleep(SETTLE_MS);
    for (let call = 0; call < WARM_UP_CALLS; call++) await ours(TURNS + (call % TURNS));

    const oursMs: number[] = [];
    const theirsMs: number[] = [];
    for (let turn = 0; turn < TURNS; turn++) {
      const list = await timed(() => ours(turn));
      const expected = await timed(() => theirs(list.value));
      const rows = list.value.items.map(({ id, calls, backendP95Ms }) => ({ id, calls, backendP95Ms }));
      deepStrictEqual(rows, expected.value);
      oursMs.push(list.ms);
      theirsMs.push(expected.ms);
      await sleep(SETTLE_MS);
    }
    const medians = { oursMs: percentile(oursMs, 0.5), baselineMs: percentile(theirsMs, 0.5) };
    result.keys[`listSpeedup${name}`] = rounded(medians.baselineMs / medians.oursMs);
    result.details[name] = medians;
  }
  return result;
}

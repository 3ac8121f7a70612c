import { expiredUntil } from "@cachedeck/core/history/expiry";
import type { Period } from "@cachedeck/core/history/period";
import { floorTo, TIERS } from "@cachedeck/core/history/tiers";
import { DAY_MS, MINUTE_MS } from "@cachedeck/core/time/units";
import { Random } from "../../shop/random.ts";
import type { Bench } from "../measurement.ts";
import { type Product, startProduct } from "../product.ts";
import { type Baseline, openBaseline } from "./clickhouse.ts";
import { createEntities } from "./entities.ts";
import { generateHistory } from "./history.ts";
import type { Workload } from "./workload.ts";

const QUERIES = 2000;
const DAY_LEVEL = 5;

export interface Generated {
  product: Product;
  cluster: string;
  workload: Workload;
  /** Where the data ends. */
  toMs: number;
}

export interface Month extends Generated, AsyncDisposable {
  /** Loaded when first asked for. */
  baseline(): Promise<Baseline>;
}

/** The `turn`-th range of a length, a different one each time. Each starts at an odd minute. */
export function oddRange(endMs: number, lengthMs: number, turn: number): Period {
  const toMs = floorTo(endMs - MINUTE_MS, 2 * MINUTE_MS) + MINUTE_MS - 2 * MINUTE_MS * turn;
  const fromMs = floorTo(toMs - lengthMs, 2 * MINUTE_MS) + MINUTE_MS;
  return { fromMs, toMs: fromMs + lengthMs };
}

export function rangeParams({ fromMs, toMs }: Period, prefix?: string): string {
  const [from, to] = prefix ? [`${prefix}From`, `${prefix}To`] : ["from", "to"];
  return `${from}=${new Date(fromMs).toISOString()}&${to}=${new Date(toMs).toISOString()}`;
}

export async function generateMonth({ productFolder, progress }: Omit<Bench, "month">): Promise<Month> {
  await using stack = new AsyncDisposableStack();
  progress("Installing ClickHouse if it is missing (550 MB)");
  const baseline = stack.use(await openBaseline());
  const product = stack.use(await startProduct(productFolder));

  progress("Generating 30 days of 2,000 queries on 3 backends");
  const random = new Random(1);
  const cluster = "month";
  const workload = await createEntities(product.store, cluster, QUERIES, random);
  const toMs = floorTo(Date.now(), MINUTE_MS);
  const keptFromMs = TIERS.slice(0, 2).map(({ level, partitionMs }) => floorTo(expiredUntil(level, toMs), partitionMs));
  const plan = { patternLevel: DAY_LEVEL, fromMs: floorTo(toMs - 30 * DAY_MS, DAY_MS), toMs, keptFromMs };
  await generateHistory(product.store, [workload], plan, random, baseline);

  let loading: Promise<void> | undefined;
  const running = stack.move();
  return {
    product,
    cluster,
    workload,
    toMs,
    async baseline(): Promise<Baseline> {
      if (!loading) progress("Loading the same rows into ClickHouse");
      loading ??= baseline.load(plan);
      await loading;
      return baseline;
    },
    [Symbol.asyncDispose]: () => running.disposeAsync(),
  };
}

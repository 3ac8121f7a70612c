import { floorTo } from "@cachedeck/core/history/tiers";
import { DAY_MS, HOUR_MS, MINUTE_MS } from "@cachedeck/core/time/units";
import { Random } from "../shop/random.ts";
import { createEntities } from "./data/entities.ts";
import { generateHistory } from "./data/history.ts";
import { type Bench, percentile, type Result, rounded } from "./measurement.ts";
import { startProduct } from "./product.ts";
import { readsOver, timeRead } from "./reads.ts";

const HOUR_LEVEL = 3;
const RANGES = ["1h", "7d"];
const TURNS = 3;

/** The same reads over 2,000 and 20,000 queries. Both clusters get 7 days, with less fine detail than the month. */
export async function measureGrowth({ productFolder, progress }: Bench): Promise<Result> {
  await using product = await startProduct(productFolder);
  progress("Generating 7 days of 2,000 and of 20,000 queries");
  const random = new Random(2);
  const small = await createEntities(product.store, "small", 2000, random);
  const large = await createEntities(product.store, "large", 20_000, random);
  const toMs = floorTo(Date.now(), MINUTE_MS);
  const keptFromMs = [
    floorTo(toMs - 5 * MINUTE_MS, 10 * MINUTE_MS),
    floorTo(toMs - 2.5 * HOUR_MS, 10 * MINUTE_MS),
    floorTo(toMs - 3 * HOUR_MS, HOUR_MS),
  ];
  const plan = { patternLevel: HOUR_LEVEL, fromMs: floorTo(toMs - 7 * DAY_MS, HOUR_MS), toMs, keptFromMs };
  await generateHistory(product.store, [small, large], plan, random);

  const medianMs: Record<string, number[]> = {};
  for (const [cluster, workload] of Object.entries({ small, large })) {
    for (const read of RANGES.flatMap((range) => readsOver({ product, cluster, workload, toMs }, range))) {
      medianMs[read.name] = [...(medianMs[read.name] ?? []), percentile(await timeRead(read, TURNS), 0.5)];
    }
  }
  const growths = Object.values(medianMs).map(([smallMs = 0, largeMs = 0]) => largeMs / smallMs);
  return { keys: { readGrowth10x: rounded(Math.max(...growths)) }, details: { medianMs } };
}

import { readStorage } from "@cachedeck/db/history/retention";
import { type Bench, type Result, rounded } from "./measurement.ts";

/** Every history partition with its indexes and out-of-line values, against ClickHouse's active parts. */
export async function measureDisk(bench: Bench): Promise<Result> {
  const month = await bench.month();
  const ours = await readStorage(month.product.store.pool);
  const theirs = (await month.baseline()).size();
  return {
    keys: { diskRatio30d: rounded(ours.bytes / theirs.bytes) },
    details: { oursMb: rounded(ours.bytes / 1e6), baselineMb: rounded(theirs.bytes / 1e6), baselineRows: theirs.rows },
  };
}

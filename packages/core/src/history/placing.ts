import { lengthOf, overlapOf, type Period } from "./period.ts";
import { type Bucket, bucketsOver, completeUntil, type Horizons, keptFrom } from "./plan.ts";
import { FINEST_STEP_MS, floorTo, TIERS } from "./tiers.ts";

/** A poll this close to a bucket's edge counts as on it, which spares the neighbouring bucket a sliver. */
const EDGE_SLACK_MS = 250;
/** A batch that would fill more buckets of a tier than this is not written to that tier, but divided when read. */
const MAX_BUCKETS_PER_TIER = 24;

function toEdge(ms: number): number {
  const edgeMs = Math.round(ms / FINEST_STEP_MS) * FINEST_STEP_MS;
  return Math.abs(ms - edgeMs) <= EDGE_SLACK_MS ? edgeMs : Math.round(ms);
}

/** The period that a batch is booked to. It is never empty, even where the clock was set back between two polls. */
export function bookedPeriod(batch: Period): Period {
  const toMs = toEdge(batch.toMs);
  return { fromMs: Math.min(toEdge(batch.fromMs), toMs - 1), toMs };
}

/** The finest tier that a batch is written to. */
export function homeLevel(period: Period): number {
  const home = TIERS.find((tier) => lengthOf(period) <= tier.stepMs * MAX_BUCKETS_PER_TIER);
  return home?.level ?? TIERS.length - 1;
}

/** The buckets that must take their share of a batch now: those of its home tier, and any already rolled up. */
export function placeBatch(horizons: Horizons, period: Period): Bucket[] {
  const home = homeLevel(period);
  return TIERS.slice(home).flatMap(({ level, stepMs }) => {
    const toMs = level === home ? period.toMs : floorTo(completeUntil(horizons, level), stepMs);
    const due = overlapOf(period, { fromMs: keptFrom(horizons, level), toMs });
    return due ? bucketsOver(level, due) : [];
  });
}

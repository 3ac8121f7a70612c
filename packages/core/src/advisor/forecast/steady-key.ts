import { fixedDraws } from "./draws.ts";
import { type Call, type Lifetime, replay } from "./replay.ts";

/** The table's axes are powers of two: the calls in one TTL, and the time between purges in TTLs. */
const HEAT = { from: -4, to: 8 };
const PERIOD = { from: -7, to: 6 };
const CALLS = 20_000;

let table: number[][] | undefined;

/**
 * The extra misses that purges cause, as a share of those without. No formula is known: each purged result sets off a
 * fetch whose own purge sets off another, until two purges fall with no call between. So one key is simulated.
 */
function tabulate(): number[][] {
  const draw = fixedDraws();
  const calls: Call[] = [];
  for (let atMs = 0; calls.length < CALLS; atMs -= Math.log(draw())) calls.push({ atMs, entry: 0 });
  const missesAt = (ttlMs: number, purgeMs: number): number =>
    replay(calls, 1, [{ fromMs: 0, toMs: Infinity }], { ttlMs, refreshMs: ttlMs, purgeMs }).misses;
  const powers = ({ from, to }: typeof HEAT): number[] =>
    Array.from({ length: to - from + 1 }, (_, step) => 2 ** (from + step));
  return powers(HEAT).map((ttlMs, row) => {
    const plain = missesAt(ttlMs, Infinity);
    return powers(PERIOD).map((period) =>
      row === 0 || period === 2 ** PERIOD.to ? 0 : Math.max(0, missesAt(ttlMs, period * ttlMs) / plain - 1),
    );
  });
}

function placeOn({ from, to }: typeof HEAT, value: number): number {
  return Math.min(to, Math.max(from, Math.log2(value))) - from;
}

function between(place: number, valueAt: (step: number) => number): number {
  const step = Math.floor(place);
  return step === place ? valueAt(step) : valueAt(step) + (valueAt(step + 1) - valueAt(step)) * (place - step);
}

function purgeLoss(perMs: number, { ttlMs, purgeMs }: Lifetime): number {
  if (ttlMs === 0 || purgeMs >= ttlMs * 2 ** PERIOD.to) return 0;
  table ??= tabulate();
  const rows = table;
  const column = placeOn(PERIOD, purgeMs / ttlMs);
  return between(placeOn(HEAT, perMs * ttlMs), (row) => between(column, (step) => rows[row]?.[step] ?? 0));
}

/**
 * The share of a key's calls that reach the database, when a proxy is asked for it at random at rate r. Without purges
 * that is one in every 1 + rR, where R is the age at which it is refreshed.
 */
export function fetchedShare(perMs: number, lifetime: Lifetime): number {
  return Math.min(1, (1 + purgeLoss(perMs, lifetime)) / (1 + perMs * lifetime.refreshMs));
}

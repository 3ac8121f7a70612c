/** What a cache with one TTL would do. All but the TTL are shares of the query's calls. */
export interface CurvePoint {
  ttlMs: number;
  hitRatio: number;
  low: number;
  high: number;
  /** Calls that cause no execution: the hits, less the background refreshes. */
  saved: number;
}

export const CURVE_TTLS_MS = [0.1, 0.25, 0.5, 1, 2, 3, 5, 7, 10, 15, 20, 30, 45, 60, 120, 300, 600, 1800, 3600].map(
  (seconds) => seconds * 1000,
);

const NOTHING: CurvePoint = { ttlMs: 0, hitRatio: 0, low: 0, high: 0, saved: 0 };
const MIN_SUGGESTED_MS = 1000;
const MOST_OF_THE_GAIN = 0.9;
const MIN_GAIN = 0.05;

export function pointAt(curve: readonly CurvePoint[], ttlMs: number): CurvePoint {
  const below = curve.findLast((point) => point.ttlMs <= ttlMs) ?? NOTHING;
  const above = curve.find((point) => point.ttlMs >= ttlMs);
  if (!above) return { ...below, ttlMs, high: 1 };
  if (above === below) return above;
  const share =
    below === NOTHING ? ttlMs / above.ttlMs : Math.log(ttlMs / below.ttlMs) / Math.log(above.ttlMs / below.ttlMs);
  const between = (field: keyof CurvePoint): number => below[field] + (above[field] - below[field]) * share;
  return { ttlMs, hitRatio: between("hitRatio"), low: between("low"), high: between("high"), saved: between("saved") };
}

/** The shortest TTL that earns most of what the longest allowed would. `null` if even that earns next to nothing. */
export function suggestTtl(curve: readonly CurvePoint[], limitMs: number): CurvePoint | null {
  const longest = pointAt(curve, limitMs);
  if (longest.saved < MIN_GAIN) return null;
  const enough = ({ ttlMs, saved }: CurvePoint): boolean =>
    ttlMs >= MIN_SUGGESTED_MS && ttlMs <= limitMs && saved >= longest.saved * MOST_OF_THE_GAIN;
  return curve.find(enough) ?? longest;
}

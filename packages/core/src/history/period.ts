/** From `fromMs` up to but not including `toMs`. */
export interface Period {
  fromMs: number;
  toMs: number;
}

/** Polls of one node follow each other this closely even where their clocks do not quite meet. */
const SEAM_MS = 500;

export function lengthOf({ fromMs, toMs }: Period): number {
  return toMs - fromMs;
}

export function overlapOf(a: Period, b: Period): Period | null {
  const overlap = { fromMs: Math.max(a.fromMs, b.fromMs), toMs: Math.min(a.toMs, b.toMs) };
  return overlap.fromMs < overlap.toMs ? overlap : null;
}

/** The time that any of `periods` covers, in order. */
export function unionOf(periods: readonly Period[]): Period[] {
  const union: Period[] = [];
  for (const { fromMs, toMs } of periods.toSorted((a, b) => a.fromMs - b.fromMs)) {
    const last = union.at(-1);
    if (last && fromMs <= last.toMs + SEAM_MS) last.toMs = Math.max(last.toMs, toMs);
    else union.push({ fromMs, toMs });
  }
  return union;
}

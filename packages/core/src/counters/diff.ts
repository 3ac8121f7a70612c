/** A row of counters that only ever rise, until the server forgets the row or a counter wraps. */
export type Totals<Field extends string> = Readonly<Record<Field, bigint>>;

const WRAP = 1n << 64n;
const WRAP_MARGIN = WRAP / 4n;

/**
 * How far each of `fields` rose. A row that is new, or in which a counter fell without wrapping at 2^64, is counted
 * from zero as a whole. A first reading is only a baseline: the caller keeps it and does not come here.
 */
export function diffTotals<Field extends string>(
  fields: readonly Field[],
  previous: Totals<Field> | undefined,
  current: Totals<Field>,
): Record<Field, number> {
  const from = previous && !wasReset(fields, previous, current) ? previous : undefined;
  const delta = {} as Record<Field, number>;
  for (const field of fields) delta[field] = Number(BigInt.asUintN(64, current[field] - (from?.[field] ?? 0n)));
  return delta;
}

/** Whether a counter fell by anything but a wrap, which takes it from the top quarter of its range to the bottom one. */
export function wasReset<Field extends string>(
  fields: readonly Field[],
  previous: Totals<Field>,
  current: Totals<Field>,
): boolean {
  for (const field of fields) {
    const from = previous[field];
    const to = current[field];
    if (to < from && !(from >= WRAP - WRAP_MARGIN && to < WRAP_MARGIN)) return true;
  }
  return false;
}

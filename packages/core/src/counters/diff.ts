/** A row of counters that only ever rise, until the server forgets the row or a counter wraps. */
export type Totals<Field extends string> = Readonly<Record<Field, bigint>>;

const WRAP = 1n << 64n;
const WRAP_MARGIN = WRAP / 4n;

export function riseOf(from: bigint, to: bigint): number {
  return Number(BigInt.asUintN(64, to - from));
}

/** Whether a counter fell by anything but a wrap, which takes it from the top quarter of its range to the bottom one. */
export function fell(from: bigint, to: bigint): boolean {
  return to < from && !(from >= WRAP - WRAP_MARGIN && to < WRAP_MARGIN);
}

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
  for (const field of fields) delta[field] = riseOf(from?.[field] ?? 0n, current[field]);
  return delta;
}

export function wasReset<Field extends string>(
  fields: readonly Field[],
  previous: Totals<Field>,
  current: Totals<Field>,
): boolean {
  return fields.some((field) => fell(previous[field], current[field]));
}

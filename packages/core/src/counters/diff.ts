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
  return fields.some((field) => {
    const wrapped = previous[field] >= WRAP - WRAP_MARGIN && current[field] < WRAP_MARGIN;
    return current[field] < previous[field] && !wrapped;
  });
}

/**
 * The deltas of the rows in `current` that moved. With no `baseline` there are none, so attaching to a busy server
 * makes no spike; after a restart pass an empty map. `isNew` reports a reset that the counters alone cannot show.
 */
export function diffRows<Key, Field extends string, Row extends Totals<Field>>(
  fields: readonly Field[],
  baseline: ReadonlyMap<Key, Row> | null,
  current: ReadonlyMap<Key, Row>,
  isNew?: (previous: Row, current: Row) => boolean,
): Map<Key, Record<Field, number>> {
  const deltas = new Map<Key, Record<Field, number>>();
  if (baseline === null) return deltas;
  for (const [key, row] of current) {
    const previous = baseline.get(key);
    const delta = diffTotals(fields, previous && isNew?.(previous, row) ? undefined : previous, row);
    if (fields.some((field) => delta[field] > 0)) deltas.set(key, delta);
  }
  return deltas;
}

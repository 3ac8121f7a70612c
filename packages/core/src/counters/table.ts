import type { Totals } from "./diff.ts";

/** Rows of counters by key, in one array. A baseline is stored at every poll, and as objects that would cost the most. */
export interface CounterTable<Field extends string> {
  readonly fields: readonly Field[];
  /** Shared with the table before, unless a key was added. */
  readonly places: ReadonlyMap<string, number>;
  readonly values: BigUint64Array;
}

export function tableOf<Field extends string>(
  fields: readonly Field[],
  rows: ReadonlyMap<string, Totals<Field>> = new Map(),
): CounterTable<Field> {
  return withRows({ fields, places: new Map(), values: new BigUint64Array() }, rows);
}

export function rowIn<Field extends string>(
  { fields, places, values }: CounterTable<Field>,
  key: string,
): Totals<Field> | undefined {
  const place = places.get(key);
  if (place === undefined) return undefined;
  const row = {} as Record<Field, bigint>;
  let index = place * fields.length;
  for (const field of fields) row[field] = values[index++] as bigint;
  return row;
}

export function rowsIn<Field extends string>(table: CounterTable<Field>): Map<string, Totals<Field>> {
  return new Map(table.places.keys().map((key) => [key, rowIn(table, key) as Totals<Field>]));
}

/** A copy of `table` in which `rows` are added or replaced. */
export function withRows<Field extends string>(
  table: CounterTable<Field>,
  rows: ReadonlyMap<string, Totals<Field>>,
): CounterTable<Field> {
  const { fields } = table;
  const added = [...rows.keys()].filter((key) => !table.places.has(key));
  const places =
    added.length === 0
      ? table.places
      : new Map([...table.places, ...added.map((key, index) => [key, table.places.size + index] as const)]);
  const values = new BigUint64Array(places.size * fields.length);
  values.set(table.values);
  for (const [key, row] of rows) {
    let index = (places.get(key) as number) * fields.length;
    for (const field of fields) values[index++] = row[field];
  }
  return { fields, places, values };
}

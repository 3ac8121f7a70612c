import { fell, riseOf, type Totals } from "./diff.ts";

/** Rows of counters by key, in one array. As objects, a fleet's rows would keep the garbage collector busier than the polls. */
export interface CounterTable<Field extends string> {
  readonly fields: readonly Field[];
  /** Shared with the table before, unless a key was added. */
  readonly places: ReadonlyMap<string, number>;
  readonly values: BigUint64Array;
}

/** `valuesOf` gives a row's values in the order of `fields`. Of rows with one key, the last counts. */
export function tableFrom<Field extends string, Row>(
  fields: readonly Field[],
  rows: readonly Row[],
  keyOf: (row: Row) => string,
  valuesOf: (row: Row) => readonly bigint[],
): CounterTable<Field> {
  const places = new Map<string, number>();
  const values = new BigUint64Array(rows.length * fields.length);
  for (const row of rows) {
    const key = keyOf(row);
    const place = places.get(key) ?? places.size;
    places.set(key, place);
    const given = valuesOf(row);
    for (let field = 0; field < fields.length; field++) values[place * fields.length + field] = given[field] as bigint;
  }
  return { fields, places, values: values.subarray(0, places.size * fields.length) };
}

export function tableOf<Field extends string>(
  fields: readonly Field[],
  rows: Iterable<readonly [string, Totals<Field>]> = [],
): CounterTable<Field> {
  return tableFrom(
    fields,
    [...rows],
    ([key]) => key,
    ([, row]) => fields.map((field) => row[field]),
  );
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
  rows: CounterTable<Field>,
): CounterTable<Field> {
  const { fields } = table;
  const added = [...rows.places.keys()].filter((key) => !table.places.has(key));
  const places =
    added.length === 0
      ? table.places
      : new Map([...table.places, ...added.map((key, index) => [key, table.places.size + index] as const)]);
  const values = new BigUint64Array(places.size * fields.length);
  values.set(table.values);
  rows.places.forEach((from, key) => {
    const to = places.get(key) as number;
    for (let field = 0; field < fields.length; field++) {
      values[to * fields.length + field] = rows.values[from * fields.length + field] as bigint;
    }
  });
  return { fields, places, values };
}

/**
 * `diffTotals` for each row of `now`, over its first `counters` fields. A change in any later field also counts the
 * row from zero. `rises` is reused for the next row.
 */
export function forEachRise<Field extends string>(
  before: CounterTable<Field>,
  now: CounterTable<Field>,
  counters: number,
  visit: (key: string, rises: Float64Array, age: "new" | "reset" | "continued") => void,
): void {
  const width = now.fields.length;
  const rises = new Float64Array(counters);
  now.places.forEach((place, key) => {
    const earlier = before.places.get(key);
    const [from, to] = [(earlier ?? 0) * width, place * width];
    let continues = earlier !== undefined;
    for (let field = 0; continues && field < width; field++) {
      const [was, is] = [before.values[from + field] as bigint, now.values[to + field] as bigint];
      continues = field < counters ? !fell(was, is) : was === is;
    }
    for (let field = 0; field < counters; field++) {
      rises[field] = riseOf(continues ? (before.values[from + field] as bigint) : 0n, now.values[to + field] as bigint);
    }
    visit(key, rises, continues ? "continued" : earlier === undefined ? "new" : "reset");
  });
}

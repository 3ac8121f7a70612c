import { ByteWriter } from "./bytes.ts";
import { COUNT_INDEX } from "./layout.ts";
import { type Records, sumRecords } from "./records.ts";
import { EntryWriter, type Tally } from "./tally.ts";

/**
 * The sums that queries are ranked by. Each bucket repeats them as one packed tally per column, indexed by query id,
 * so that ranking every query reads a few bytes of each. `unproxied` is the executions of a query with no calls.
 */
export const COLUMNS = [
  "calls",
  "unproxied",
  "hits",
  "refreshes",
  "callTimeUs",
  "executions",
  "backendTimeUs",
  "cpuExecutions",
  "cpuUs",
] as const;
export type Column = (typeof COLUMNS)[number];

function valueIn(record: Tally, column: Column): number {
  if (column !== "unproxied") return record.get(COUNT_INDEX[column]);
  if (record.get(COUNT_INDEX.calls) > 0) return 0;
  return record.get(COUNT_INDEX.executions) - record.get(COUNT_INDEX.refreshes);
}

/** One packed tally for each of `columns`. */
export function packColumns(queries: Records, columns: readonly Column[]): Uint8Array[] {
  const packers = columns.map((column) => {
    const bytes = new ByteWriter();
    return { column, bytes, entries: new EntryWriter(bytes) };
  });
  sumRecords([queries], (queryId, record) => {
    for (const { column, entries } of packers) entries.put(queryId, valueIn(record, column));
  });
  return packers.map(({ bytes }) => bytes.finish());
}

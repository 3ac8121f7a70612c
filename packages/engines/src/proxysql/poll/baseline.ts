import { wasReset } from "@cachedeck/core/counters/diff";
import { rowIn, rowsIn, tableOf, withRows } from "@cachedeck/core/counters/table";
import { type DigestRead, digestOf, ROW_FIELDS, type RowTable, TABLE_FIELDS, type TableTotals } from "./digests.ts";
import type { Globals } from "./globals.ts";
import type { Prepared } from "./prepared.ts";

/** The most rows of the digest table that are followed one by one. The rest are summed. */
export const MAX_ROWS = 20_000;

/** The rows that are followed, as last read. */
export interface Tracked {
  rows: RowTable;
  /** The proxy holds rows that `rows` lacks, so an unknown row need not be a new one. */
  folded: boolean;
  /** Digests that have all their rows in `rows`, folded or not. */
  kept: ReadonlySet<string>;
}

export interface Baseline extends Tracked {
  /** The connection that read it. */
  readerId: string;
  globals: Globals;
  table: TableTotals;
  /** Digests taken in from the tail, whose text the next poll fetches. */
  needText: string[];
  /** The keys of the `conduct` rows reported so far. */
  conduct: ReadonlySet<string>;
  prepared: Prepared;
  /** At least the number of hits so far that the proxy booked as misses. */
  hiddenHits: bigint;
}

export const NOTHING_TRACKED: Tracked = { rows: tableOf(ROW_FIELDS), folded: false, kept: new Set() };

/**
 * Whether someone emptied the digest table since `previous`. Only a table whose every row is that young qualifies,
 * so a doubt can never make old counts look new.
 */
export function wasEmptied(previous: Baseline, { rows, table }: DigestRead, sinceS: number): boolean {
  if (table.oldestS === null) return true;
  if (table.oldestS < sinceS) return false;
  // first_seen wobbles by a second between reads.
  if (table.oldestS > (previous.table.oldestS ?? Infinity) + 1) return true;
  if (table.rowCount < previous.table.rowCount || wasReset(TABLE_FIELDS, previous.table, table)) return true;
  let explained = 0n;
  for (const [key, row] of rowsIn(rows)) {
    const before = rowIn(previous.rows, key);
    if (before && wasReset(ROW_FIELDS, before, row)) return true;
    if (before || !previous.folded) explained += row.calls - (before?.calls ?? 0n);
  }
  return explained > table.calls - previous.table.calls;
}

/** The rows to follow from now on: the kept ones, then the most called. A tie goes to the row already followed. */
export function track(previous: Tracked, read: DigestRead, keep: ReadonlySet<string>): Tracked {
  // After a cut read, a row that was left out may have moved, and its calls are already in the tail's sum.
  const rows = withRows((read.cut ? NOTHING_TRACKED : previous).rows, read.rows);
  const { size } = rows.places;
  if (size <= MAX_ROWS) return { rows, folded: size < read.table.rowCount, kept: keep };
  const ranked = [...rowsIn(rows)].map(([key, row]) => ({
    key,
    row,
    rank: keep.has(digestOf(key)) ? Number.MAX_VALUE : Number(row.calls),
  }));
  const top = ranked.sort((a, b) => b.rank - a.rank).slice(0, MAX_ROWS);
  return {
    rows: tableOf(
      ROW_FIELDS,
      top.map(({ key, row }) => [key, row] as const),
    ),
    folded: true,
    kept: keep,
  };
}

export const PAGE_SIZE = 100;
/** A page is read this many rows before it is needed. */
const LOOK_AHEAD = 10;

/** The first page, then those that hold the rows in view or close to it. */
export function pagesNear([first, last]: [number, number], total: number): number[] {
  const rows = [0, first - LOOK_AHEAD, last + LOOK_AHEAD].map((index) => Math.max(0, Math.min(index, total - 1)));
  return [...new Set(rows.map((index) => Math.floor(index / PAGE_SIZE)))];
}

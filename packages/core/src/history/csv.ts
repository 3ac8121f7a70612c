export type CsvCell = string | number | null;

/** A spreadsheet runs a cell that starts with one of these as a formula, quoted or not, in any width of character. */
const FORMULA_START = /^\s*[=+\-@＝＋－＠]|^[\t\r\n]/;
/** It also turns text such as 007, 1e5, 3/4 or TRUE into a number, a date or a truth value. */
const READS_AS_VALUE = /^\s*(?:[\d.,:/\s%$e+-]*\d[\d.,:/\s%$e+-]*|true|false)\s*$/i;
/** Without it, Excel reads the file in the system's legacy encoding. */
const BYTE_ORDER_MARK = "\uFEFF";

function formatCell(cell: CsvCell): string {
  if (cell === null) return "";
  if (typeof cell === "number") return String(cell);
  const isMisread = FORMULA_START.test(cell) || (cell.length <= 64 && READS_AS_VALUE.test(cell));
  return `"${isMisread ? "'" : ""}${cell.replaceAll('"', '""')}"`;
}

/** RFC 4180. An unknown figure is an empty cell. */
export function toCsv(header: readonly string[], rows: readonly (readonly CsvCell[])[]): string {
  return BYTE_ORDER_MARK + [header, ...rows].map((row) => `${row.map(formatCell).join(",")}\r\n`).join("");
}

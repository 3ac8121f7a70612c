import stringWidth from "string-width";
import { escapeText } from "../terminal.ts";

const GAP = "  ";
const NARROWEST_LAST_COLUMN = 30;
const graphemes = new Intl.Segmenter();

export interface Column<Row> {
  title: string;
  /** `null` is unknown, and shows as a dash. */
  cell(row: Row): string | null;
  align?: "right";
}

function clip(text: string, width: number): string {
  let kept = "";
  let used = 0;
  for (const { segment, index } of graphemes.segment(text)) {
    used += stringWidth(segment);
    if (used > width) return `${kept}…`;
    if (used < width) kept = text.slice(0, index + segment.length);
  }
  return text;
}

/** One line a row. In a terminal the last column is cut to fit; in a pipe nothing is. */
export function formatTable<Row>(
  columns: Column<Row>[],
  rows: Row[],
  terminalWidth: number | undefined = process.stdout.columns,
): string {
  const lines = [
    columns.map(({ title }) => title),
    ...rows.map((row) => columns.map(({ cell }) => escapeText(cell(row) ?? "-"))),
  ];
  const widths = columns.slice(0, -1).map((_, at) => Math.max(...lines.map((line) => stringWidth(line[at] ?? ""))));
  const used = widths.reduce((sum, width) => sum + width + GAP.length, 0);
  function fit(text: string, at: number): string {
    const width = widths[at];
    if (width === undefined)
      return terminalWidth ? clip(text, Math.max(terminalWidth - used, NARROWEST_LAST_COLUMN)) : text;
    const padding = " ".repeat(width - stringWidth(text));
    return columns[at]?.align === "right" ? padding + text : text + padding;
  }
  return lines.map((line) => line.map(fit).join(GAP).trimEnd()).join("\n");
}

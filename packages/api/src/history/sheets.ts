import { type CsvCell, toCsv } from "@cachedeck/core/history/csv";
import { FIGURE_NAMES, type Figures } from "@cachedeck/core/history/figures";
import type { Comparison, CsvFile } from "./outputs.ts";

// The browser uses these too, so they import no server code.

export const FIGURE_HEADER = [...FIGURE_NAMES, "notes"];

/** An empty cell says "unknown" by itself. A bound would pass for a measurement, so it is named. */
export function figureCells(figures: Figures): CsvCell[] {
  const caveats = Object.entries(figures.notes).filter(([, note]) => note.kind !== "unknown");
  return [
    ...FIGURE_NAMES.map((name) => figures[name]),
    caveats.map(([name, note]) => `${name}: ${note.kind}`).join("; "),
  ];
}

export function filenameOf(subject: string, { from, to }: { from: string; to: string }): string {
  const stamp = (iso: string): string => iso.replace(/[-:]|\.\d+/g, "");
  return `${subject.replace(/[^\w-]+/g, "_")}-${stamp(from)}-${stamp(to)}.csv`;
}

export function comparisonCsv({ cluster, query, before, after, movers, added, gone }: Comparison): CsvFile {
  const total = { queryId: query?.id ?? null, schema: query?.schema ?? null, text: query?.text ?? null, before, after };
  const periods = { before, after };
  const rows = Object.entries({ total: [total], ...movers, added, gone }).flatMap(([list, changes]) =>
    changes.flatMap((change) =>
      (["before", "after"] as const).map((side) => [
        ...[list, change.queryId, change.schema, change.text],
        ...[side, periods[side].from, periods[side].to],
        ...figureCells(change[side]),
      ]),
    ),
  );
  return {
    filename: filenameOf(`${cluster}-comparison`, { from: before.from, to: after.to }),
    text: toCsv(["list", "id", "schema", "text", "period", "from", "to", ...FIGURE_HEADER], rows),
  };
}

import type { FigureName, Figures } from "@cachedeck/core/history/figures";
import { type Column, FILL } from "#ui/data-table.tsx";
import { FIGURES, FigureValue } from "./figures.tsx";
import { QueryLink } from "./query-link.tsx";

export const QUERY_COLUMN: Column<{ text: string } & ({ id: number } | { queryId: number })> = {
  title: "Query",
  className: FILL,
  cell: (row) => <QueryLink query={{ id: "queryId" in row ? row.queryId : row.id, text: row.text }} />,
};

export function figureColumn<Row>(
  name: FigureName,
  figuresOf: (row: Row) => Figures | undefined,
  more?: Partial<Column<Row>>,
): Column<Row> {
  return {
    title: FIGURES[name].label,
    numeric: true,
    cell: (row) => <FigureValue of={figuresOf(row)} name={name} />,
    ...more,
  };
}

import { clsx } from "clsx";
import type { Key, ReactNode } from "react";
import { Table, type TableProps, Td, Th, type ThProps } from "./table.tsx";

const HIDDEN_BELOW = {
  sm: "max-sm:hidden",
  md: "max-md:hidden",
  lg: "max-lg:hidden",
  xl: "max-xl:hidden",
  wide: "max-[87rem]:hidden",
};

/** The class of the cells that take what width is left, and cut their content to it. */
export const FILL = "w-full max-w-0";

export interface Column<Row> extends Pick<ThProps, "numeric" | "sorted" | "onSort"> {
  title: string;
  /** Drawn in place of the title. */
  head?: ReactNode;
  cell: (row: Row) => ReactNode;
  /** The narrowest window that has room for it. */
  from?: keyof typeof HIDDEN_BELOW;
  /** For its cells. */
  className?: string;
}

const ACTIONS = {
  title: "Actions",
  head: <span className="sr-only">Actions</span>,
  numeric: true,
  className: "w-0 pl-0",
};

interface DataTableProps<Row> extends TableProps {
  rows: readonly Row[];
  rowKey: (row: Row) => Key;
  /** `false` leaves a column out. */
  columns: (Column<NoInfer<Row>> | false)[];
  /** The buttons at the end of a row. */
  actions?: ((row: Row) => ReactNode) | false;
  isChosen?: (row: Row) => boolean;
}

export function DataTable<Row>({
  rows,
  rowKey,
  columns,
  actions = false,
  isChosen,
  ...table
}: DataTableProps<Row>): ReactNode {
  const shown: Column<Row>[] = [...columns, actions && { ...ACTIONS, cell: actions }].filter(
    (column) => column !== false,
  );
  return (
    <Table {...table}>
      <thead>
        <tr>
          {shown.map(({ title, head = title, from, numeric, sorted, onSort }) => (
            <Th key={title} {...{ numeric, sorted, onSort }} className={from && HIDDEN_BELOW[from]}>
              {head}
            </Th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map((row) => (
          <tr key={rowKey(row)} className={isChosen?.(row) ? "bg-accent/5" : undefined}>
            {shown.map(({ title, cell, from, numeric, className }) => (
              <Td key={title} numeric={numeric} className={clsx(className, from && HIDDEN_BELOW[from])}>
                {cell(row)}
              </Td>
            ))}
          </tr>
        ))}
      </tbody>
    </Table>
  );
}

/** Text cut to its cell, and whole on hover. */
export function Clipped({ text }: { text: string }): ReactNode {
  return (
    <span title={text} className="block truncate">
      {text}
    </span>
  );
}

"use client";
import type { QueryList, QueryRow } from "@cachedeck/api/history/outputs";
import type { FigureName } from "@cachedeck/core/history/figures";
import type { QuerySort } from "@cachedeck/core/history/ranking";
import { useWindowVirtualizer } from "@tanstack/react-virtual";
import { ArrowDownUp } from "lucide-react";
import { useQueryStates } from "nuqs";
import { memo, type ReactNode, useCallback, useState } from "react";
import { BulkBar } from "#caches/bulk-bar.tsx";
import { CacheCell } from "#caches/cache-menu.tsx";
import { useCacheControls } from "#caches/controls.ts";
import { SelectAll, type Selection, useSelection } from "#caches/selection.tsx";
import { VerdictButton } from "#caches/verdict.tsx";
import { FIGURES, FigureValue } from "#figures/figures.tsx";
import { QueryLink } from "#figures/query-link.tsx";
import { CpuShare } from "#figures/share.tsx";
import { Sparkline } from "#ui/chart/sparkline.tsx";
import { Checkbox } from "#ui/field.tsx";
import { DASH } from "#ui/format.ts";
import { CallProblem } from "#ui/problem.tsx";
import { Skeleton } from "#ui/states.tsx";
import { Table, Td, Th } from "#ui/table.tsx";
import { type ListInput, listParams } from "./params.ts";
import { useFreshRows, useHeldOrder } from "./rows.ts";

const ROW_HEIGHT_PX = 36;
/** The server draws the rows that fill a window of this size. */
const FIRST_WINDOW = { width: 0, height: 500 };

/** Columns give way as the window narrows, the least telling first. */
const SHOWN = {
  select: "max-sm:hidden",
  trend: "max-[87rem]:hidden",
  share: "max-sm:hidden",
  account: "max-[100rem]:hidden",
  verdict: "max-md:hidden",
};

const COLUMNS: { figure: FigureName; sort: QuerySort; width: string; shown: string }[] = [
  { figure: "callsPerSecond", sort: "calls", width: "w-20", shown: "max-sm:hidden" },
  { figure: "hitRatio", sort: "hitRatio", width: "w-20", shown: "max-xl:hidden" },
  { figure: "p95Ms", sort: "p95Ms", width: "w-22", shown: "max-xl:hidden" },
  { figure: "cpuMsPerCall", sort: "cpuMsPerCall", width: "w-26", shown: "max-xl:hidden" },
];

interface RowProps {
  row: QueryRow;
  index: number;
  selected: boolean;
  onSelect: Selection["set"];
}

const Row = memo(function Row({ row, index, selected, onSelect }: RowProps): ReactNode {
  const { enabled } = useCacheControls();
  return (
    <tr aria-rowindex={index + 2} className={selected ? "bg-accent/5" : undefined}>
      {enabled && (
        <Td className={`pr-0 ${SHOWN.select}`}>
          <Checkbox
            hideLabel
            label={`Select query ${row.id}`}
            checked={selected}
            onChange={(checked) => onSelect([row], checked)}
          />
        </Td>
      )}
      <Td className="max-sm:pr-0 max-sm:pl-4">
        <QueryLink query={row} />
      </Td>
      <Td className={`pr-0 ${SHOWN.trend}`}>
        <Sparkline
          values={row.sparkline}
          color={row.cache?.state === "serving" ? "cache" : "database"}
          width={64}
          height={18}
        />
      </Td>
      {COLUMNS.map(({ figure, shown }) => (
        <Td key={figure} numeric className={`pl-0 ${shown}`}>
          <span className={figure === "hitRatio" && row.hitRatio === 0 ? "text-faint" : undefined}>
            <FigureValue of={row} name={figure} />
          </span>
        </Td>
      ))}
      <Td numeric className={SHOWN.share}>
        <CpuShare row={row} />
      </Td>
      <Td className={`truncate text-muted ${SHOWN.account}`} title={row.accounts.join(", ")}>
        {row.accounts.join(", ") || DASH}
      </Td>
      <Td className={`pr-0 ${SHOWN.verdict}`}>
        <VerdictButton query={row} />
      </Td>
      <Td className="pl-0">
        <CacheCell query={row} />
      </Td>
    </tr>
  );
});

function SortableTh({
  sort,
  className,
  children,
}: {
  sort: QuerySort;
  className: string;
  children: ReactNode;
}): ReactNode {
  const [params, setParams] = useQueryStates(listParams);
  const direction = params.sort === sort && (params.order === "asc" ? "ascending" : "descending");
  return (
    <Th
      numeric
      sorted={direction}
      className={`pl-0 ${className}`}
      onSort={() => setParams({ sort, order: direction === "descending" ? "asc" : "desc" })}
    >
      {children}
    </Th>
  );
}

function Spacer({ rows }: { rows: number }): ReactNode {
  // biome-ignore lint/a11y/noAriaHiddenOnFocusable: an empty row takes no focus
  return rows > 0 && <tr aria-hidden="true" style={{ height: rows * ROW_HEIGHT_PX }} />;
}

interface TableProps {
  input: ListInput;
  latest: QueryList;
  empty: ReactNode;
}

export function QueryTable({ input, latest, empty }: TableProps): ReactNode {
  const { enabled } = useCacheControls();
  const [lastInView, setLastInView] = useState(0);
  const { rows, count, sortAgain, error } = useHeldOrder(input, latest, lastInView);
  const [topPx, setTopPx] = useState(0);
  const measure = useCallback((body: HTMLTableSectionElement) => {
    const observer = new ResizeObserver(() => setTopPx(body.getBoundingClientRect().top + scrollY));
    observer.observe(document.body);
    return () => observer.disconnect();
  }, []);
  const indexes = useWindowVirtualizer({
    count,
    estimateSize: () => ROW_HEIGHT_PX,
    scrollMargin: topPx,
    overscan: 8,
    initialRect: FIRST_WINDOW,
    initialOffset: 0,
  })
    .getVirtualItems()
    .map(({ index }) => index);
  const [first = 0, last = -1] = [indexes[0], indexes.at(-1)];
  if (last !== lastInView) setLastInView(last);
  const fresh = useFreshRows(input, latest, rows.slice(first, last + 1));
  const selection = useSelection([...fresh.values()]);

  if (count === 0) return empty;
  return (
    <>
      <CallProblem error={error} />
      <Table bleed label="Queries" aria-rowcount={count + 1} className="table-fixed [overflow-anchor:none]">
        <thead>
          <tr>
            {enabled && (
              <Th className={`w-[calc(var(--gutter)+0.875rem)] pr-0 ${SHOWN.select}`}>
                <SelectAll selection={selection} queries={rows} />
              </Th>
            )}
            <Th className="max-sm:pl-4">
              <span className="flex items-center gap-3">
                Query
                {sortAgain && (
                  <button
                    type="button"
                    title="Rows hold still while their figures change"
                    className="flex h-6 items-center gap-1 rounded-xs text-accent"
                    onClick={sortAgain}
                  >
                    <ArrowDownUp className="size-3!" />
                    Sort again
                  </button>
                )}
              </span>
            </Th>
            <Th className={`w-19 ${SHOWN.trend}`}>Trend</Th>
            {COLUMNS.map(({ figure, sort, width, shown }) => (
              <SortableTh key={figure} sort={sort} className={`${width} ${shown}`}>
                {FIGURES[figure].label}
              </SortableTh>
            ))}
            <SortableTh sort="cpu" className={`w-30 ${SHOWN.share}`}>
              Backend CPU
            </SortableTh>
            <Th className={`w-28 ${SHOWN.account}`}>Account</Th>
            <Th className={`w-22 ${SHOWN.verdict}`}>Verdict</Th>
            <Th numeric className="w-37 sm:w-52">
              Cache
            </Th>
          </tr>
        </thead>
        <tbody ref={measure}>
          <Spacer rows={first} />
          {indexes.map((index) => {
            const row = rows[index];
            return row ? (
              <Row
                key={row.id}
                row={fresh.get(row.id) ?? row}
                index={index}
                selected={selection.chosen.has(row.id)}
                onSelect={selection.set}
              />
            ) : (
              <tr key={`coming ${index}`} aria-rowindex={index + 2}>
                <Td colSpan={2} className="border-b-transparent">
                  <Skeleton className="h-2.5 w-2/3" />
                </Td>
              </tr>
            );
          })}
          <Spacer rows={count - last - 1} />
        </tbody>
      </Table>
      <BulkBar selection={selection} />
    </>
  );
}

"use client";
import type { QueryList, QueryRow } from "@cachedeck/api/history/outputs";
import type { FigureName } from "@cachedeck/core/history/figures";
import type { ListSort } from "@cachedeck/core/history/ranking";
import { formatDuration } from "@cachedeck/core/time/duration";
import { useWindowVirtualizer } from "@tanstack/react-virtual";
import clsx from "clsx";
import { ArrowDownUp } from "lucide-react";
import { useQueryStates } from "nuqs";
import { memo, type ReactNode, useCallback, useDeferredValue, useState } from "react";
import { BulkBar } from "#caches/bulk-bar.tsx";
import { CacheCell } from "#caches/cache-menu.tsx";
import { useCacheControls } from "#caches/controls.ts";
import { SelectAll, type Selection, SelectOne, useSelection } from "#caches/selection.tsx";
import { VERDICTS, VerdictButton } from "#caches/verdict.tsx";
import { FigureValue } from "#figures/figures.tsx";
import { QueryLink } from "#figures/query-link.tsx";
import { CpuShare } from "#figures/share.tsx";
import { Sparkline } from "#ui/chart/sparkline.tsx";
import { DASH, formatCores, formatPercent, formatRate } from "#ui/format.ts";
import { CallProblem } from "#ui/problem.tsx";
import { Skeleton } from "#ui/states.tsx";
import { Table, Td, Th } from "#ui/table.tsx";
import { type ListInput, listParams } from "./params.ts";
import { useFreshRows, useHeldOrder } from "./rows.ts";

/** On a phone the figures take a second line. */
const ROW_HEIGHTS_PX = { wide: 36, phone: 56 };
const PHONE = "(width < 40rem)";
/** The first paint has the rows that fill a laptop's window. The spare ones round them follow. */
const FIRST_WINDOW = { width: 0, height: 900 };
const FIRST_TOP_PX = 340;
const FIRST_ROWS = Math.ceil((FIRST_WINDOW.height - FIRST_TOP_PX) / ROW_HEIGHTS_PX.wide);
const SPARE_ROWS = 8;

/** Columns give way as the window narrows, the least telling first. */
const SHOWN = {
  select: "max-sm:hidden",
  trend: "max-[85rem]:hidden",
  share: "max-sm:hidden",
  saving: "max-md:hidden",
  account: "max-[100rem]:hidden",
};

const COLUMNS: { figure: FigureName; label: string; sort: ListSort; width: string; shown: string }[] = [
  { figure: "callsPerSecond", label: "Calls", sort: "calls", width: "w-16", shown: "max-sm:hidden" },
  { figure: "hitRatio", label: "Hit ratio", sort: "hitRatio", width: "w-17", shown: "max-lg:hidden" },
  { figure: "p95Ms", label: "p95", sort: "p95Ms", width: "w-18", shown: "max-xl:hidden" },
  { figure: "cpuMsPerCall", label: "CPU/query", sort: "cpuMsPerCall", width: "w-20", shown: "max-xl:hidden" },
];

const TREND_POINTS = 20;

/** Means of neighbouring points: at this size, more detail is only noise. */
function trendOf(values: (number | null)[]): (number | null)[] {
  const size = Math.ceil(values.length / TREND_POINTS);
  return [...Map.groupBy(values, (_value, index) => Math.floor(index / size)).values()].map((group) => {
    const known = group.filter((value) => value !== null);
    return known.length > 0 ? known.reduce((sum, value) => sum + value) / known.length : null;
  });
}

function summarise({ cpuShare, callsPerSecond, hitRatio, verdict, cache }: QueryRow): string {
  const standing = cache ? `${formatPercent(hitRatio)} hits` : VERDICTS[verdict].label;
  return `${formatPercent(cpuShare)} of CPU · ${formatRate(callsPerSecond)} · ${standing}`;
}

function Saving({ row: { opportunity, cache, verdict } }: { row: QueryRow }): ReactNode {
  if (cache || verdict === "unsafe") return null;
  if (!opportunity) {
    return (
      <span className="text-faint" title="No forecast. The query's page says why.">
        {DASH}
      </span>
    );
  }
  const { cpuSavedCores, timeSavedCores, hitRatio, ttlMs } = opportunity;
  const measure = cpuSavedCores === null ? " This is backend time, since CPU is not measured." : "";
  return (
    <span title={`Forecast: ${formatPercent(hitRatio)} hits with a TTL of ${formatDuration(ttlMs)}.${measure}`}>
      {formatCores(cpuSavedCores ?? timeSavedCores)}
    </span>
  );
}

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
          <SelectOne query={row} selected={selected} onSelect={onSelect} />
        </Td>
      )}
      <Td className="pr-0 max-sm:h-14 max-sm:pl-4">
        <QueryLink query={row} />
        <p className="truncate pb-1 text-xs text-faint sm:hidden">{summarise(row)}</p>
      </Td>
      <Td className={`pr-0 ${SHOWN.trend}`}>
        <Sparkline
          values={trendOf(row.sparkline)}
          color={row.cache?.state === "serving" ? "cache" : "database"}
          width={48}
          height={18}
        />
      </Td>
      {COLUMNS.map(({ figure, shown }) => (
        <Td
          key={figure}
          numeric
          className={clsx("px-0", shown, figure === "hitRatio" && row.hitRatio === 0 && "text-faint")}
        >
          <FigureValue of={row} name={figure} />
        </Td>
      ))}
      <Td numeric className={`px-0 ${SHOWN.share}`}>
        <CpuShare row={row} />
      </Td>
      <Td numeric className={`px-0 ${SHOWN.saving}`}>
        <Saving row={row} />
      </Td>
      <Td className={`truncate pr-0 pl-5 text-muted ${SHOWN.account}`} title={row.accounts.join(", ")}>
        {row.accounts.join(", ") || DASH}
      </Td>
      <Td className="pl-2 sm:pl-5">
        <div className="flex items-center gap-2">
          {!row.cache && (
            <span className={enabled ? "max-sm:hidden" : undefined}>
              <VerdictButton query={row} />
            </span>
          )}
          <CacheCell query={row} />
        </div>
      </Td>
    </tr>
  );
});

function SortableTh({
  sort,
  className,
  children,
}: {
  sort: ListSort;
  className: string;
  children: ReactNode;
}): ReactNode {
  const [params, setParams] = useQueryStates(listParams);
  const direction = params.sort === sort && (params.order === "asc" ? "ascending" : "descending");
  return (
    <Th
      numeric
      sorted={direction}
      className={`px-0 ${className}`}
      onSort={() => setParams({ sort, order: direction === "descending" ? "asc" : "desc" })}
    >
      {children}
    </Th>
  );
}

function Spacer({ heightPx }: { heightPx: number }): ReactNode {
  // biome-ignore lint/a11y/noAriaHiddenOnFocusable: an empty row takes no focus
  return heightPx > 0 && <tr aria-hidden="true" style={{ height: heightPx }} />;
}

interface TableProps {
  input: ListInput;
  latest: QueryList;
  empty: ReactNode;
}

export function QueryTable({ input, latest, empty }: TableProps): ReactNode {
  const { enabled } = useCacheControls();
  const [inView, setInView] = useState<[number, number]>([0, FIRST_ROWS - 1]);
  const { top, rowAt, count, sortAgain, error } = useHeldOrder(input, latest, inView);
  const [topPx, setTopPx] = useState(FIRST_TOP_PX);
  const [rowPx, setRowPx] = useState(ROW_HEIGHTS_PX.wide);
  const measure = useCallback((body: HTMLTableSectionElement) => {
    const observer = new ResizeObserver(() => {
      setTopPx(body.getBoundingClientRect().top + scrollY);
      setRowPx(matchMedia(PHONE).matches ? ROW_HEIGHTS_PX.phone : ROW_HEIGHTS_PX.wide);
    });
    observer.observe(document.body);
    return () => observer.disconnect();
  }, []);
  const indexes = useWindowVirtualizer({
    count,
    estimateSize: () => rowPx,
    // The virtualiser keeps its sizes until this function changes.
    getItemKey: useCallback((index: number) => `${index} ${rowPx}`, [rowPx]),
    scrollMargin: topPx,
    overscan: useDeferredValue(SPARE_ROWS, 0),
    initialRect: FIRST_WINDOW,
    initialOffset: 0,
  })
    .getVirtualItems()
    .map(({ index }) => index);
  const [first = 0, last = -1] = [indexes[0], indexes.at(-1)];
  if (first !== inView[0] || last !== inView[1]) setInView([first, last]);
  const fresh = useFreshRows(
    input,
    latest,
    indexes.flatMap((index) => rowAt(index) ?? []),
  );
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
                <SelectAll selection={selection} queries={top} total={count} />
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
            <Th className={`w-15 pr-0 ${SHOWN.trend}`}>Trend</Th>
            {COLUMNS.map(({ figure, label, sort, width, shown }) => (
              <SortableTh key={figure} sort={sort} className={`${width} ${shown}`}>
                {label}
              </SortableTh>
            ))}
            <SortableTh sort="cpu" className={`w-22 ${SHOWN.share}`}>
              CPU share
            </SortableTh>
            <SortableTh sort="opportunity" className={`w-24 ${SHOWN.saving}`}>
              Would free
            </SortableTh>
            <Th className={`w-28 pl-5 ${SHOWN.account}`}>Account</Th>
            <Th className="w-36 pl-2 sm:w-60 sm:pl-5">Cache</Th>
          </tr>
        </thead>
        <tbody ref={measure}>
          <Spacer heightPx={first * rowPx} />
          {indexes.map((index) => {
            const row = rowAt(index);
            return row ? (
              <Row
                key={`${index} ${row.id}`}
                row={fresh.get(row.id) ?? row}
                index={index}
                selected={selection.chosen.has(row.id)}
                onSelect={selection.set}
              />
            ) : (
              <tr key={`coming ${index}`} aria-rowindex={index + 2}>
                <Td colSpan={2} className="border-b-transparent max-sm:h-14">
                  <Skeleton className="h-2.5 w-2/3" />
                </Td>
              </tr>
            );
          })}
          <Spacer heightPx={(count - last - 1) * rowPx} />
        </tbody>
      </Table>
      <BulkBar selection={selection} />
    </>
  );
}

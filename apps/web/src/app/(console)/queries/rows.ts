import type { QueryList, QueryRow } from "@cachedeck/api/history/outputs";
import { keepPreviousData, useQueries, useQuery } from "@tanstack/react-query";
import { useMemo, useState } from "react";
import { useTRPC } from "#trpc/client.tsx";
import { useDebounced } from "#ui/debounce.ts";
import type { CallError } from "#ui/problem.tsx";
import { PAGE_SIZE, pagesNear } from "./pages.ts";
import type { ListInput } from "./params.ts";

function idsOf(rows: readonly QueryRow[]): string {
  return rows.map(({ id }) => id).join();
}

function withoutRepeats(rows: readonly QueryRow[]): QueryRow[] {
  return [...new Map(rows.map((row) => [row.id, row])).values()];
}

interface HeldOrder {
  /** The first page. */
  top: QueryRow[];
  /** `undefined` while that row's page is being read. */
  rowAt: (index: number) => QueryRow | undefined;
  count: number;
  /** `null` while the order shown is the present one. */
  sortAgain: (() => void) | null;
  error: CallError | null;
}

/**
 * The list in the order that it had when it was asked for, so that rows hold still while their figures move.
 * `latest` is the live first page of `input`, which adds newcomers at the end.
 */
export function useHeldOrder(input: ListInput, latest: QueryList, inView: [first: number, last: number]): HeldOrder {
  const [held, setHeld] = useState(latest);
  const [seen, setSeen] = useState({ input, latest });
  if (input !== seen.input || latest !== seen.latest) {
    setSeen({ input, latest });
    if (input !== seen.input) setHeld(latest);
    else if (!held.nextCursor) setHeld({ ...latest, items: withoutRepeats([...held.items, ...latest.items]) });
  }

  // Dragging the scrollbar passes many pages, and reads only those where it rests.
  const wanted = useDebounced(pagesNear(inView, held.total).join());
  const numbers = held.nextCursor ? wanted.split(",").map(Number) : [];
  const { history } = useTRPC();
  const pages = useQueries({
    queries: numbers.map((page) =>
      history.queries.queryOptions(
        { ...input, from: held.from, to: held.to, offset: page * PAGE_SIZE, limit: PAGE_SIZE },
        { staleTime: Infinity, gcTime: 60_000, meta: { live: false } },
      ),
    ),
  });
  const firstPage = pages[0]?.data;
  const top = useMemo(() => withoutRepeats([...held.items, ...(firstPage?.items ?? [])]), [held, firstPage]);
  const count = held.nextCursor ? held.total : top.length;
  const isPresent = count === latest.total && idsOf(top.slice(0, latest.items.length)) === idsOf(latest.items);
  return {
    top,
    count,
    rowAt: (index) =>
      index < PAGE_SIZE
        ? top[index]
        : pages[numbers.indexOf(Math.floor(index / PAGE_SIZE))]?.data?.items[index % PAGE_SIZE],
    error: pages.find((page) => page.error)?.error ?? null,
    sortAgain: isPresent ? null : () => setHeld(latest),
  };
}

/** The present figures of the rows in view, wherever the sort would put them now. */
export function useFreshRows(
  { name, from, to }: ListInput,
  latest: QueryList,
  inView: QueryRow[],
): Map<number, QueryRow> {
  const wanted = useDebounced(idsOf(inView.filter(({ id }) => !latest.items.some((row) => row.id === id))));
  const ids = wanted ? wanted.split(",").map(Number) : [];
  const { data } = useQuery(
    useTRPC().history.queries.queryOptions(
      { name, from, to, ids, limit: PAGE_SIZE },
      { enabled: ids.length > 0, placeholderData: keepPreviousData, gcTime: 0 },
    ),
  );
  return useMemo(() => new Map([...(data?.items ?? []), ...latest.items].map((row) => [row.id, row])), [data, latest]);
}

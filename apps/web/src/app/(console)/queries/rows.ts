import type { QueryList, QueryRow } from "@cachedeck/api/history/outputs";
import { keepPreviousData, useInfiniteQuery, useQuery } from "@tanstack/react-query";
import { useEffect, useMemo, useState } from "react";
import { trpcClient, useTRPC } from "#trpc/client.tsx";
import { useDebounced } from "#ui/debounce.ts";
import type { ListInput } from "./params.ts";

const PAGE_SIZE = 500;
/** The next page is read this many rows before it is needed. */
const LOOK_AHEAD = 10;

function idsOf(rows: readonly QueryRow[]): string {
  return rows.map(({ id }) => id).join();
}

function withoutRepeats(rows: readonly QueryRow[]): QueryRow[] {
  return [...new Map(rows.map((row) => [row.id, row])).values()];
}

interface HeldOrder {
  rows: QueryRow[];
  /** More than `rows` has until the last page is read. */
  count: number;
  /** `null` while the order shown is the present one. */
  sortAgain: (() => void) | null;
  error: Error | null;
}

/**
 * The list in the order that it had when it was asked for, so that rows hold still while their figures move.
 * `latest` is the live first page of `input`, which adds newcomers at the end.
 */
export function useHeldOrder(input: ListInput, latest: QueryList, lastWanted: number): HeldOrder {
  const [held, setHeld] = useState(latest);
  const [seen, setSeen] = useState({ input, latest });
  if (input !== seen.input || latest !== seen.latest) {
    setSeen({ input, latest });
    if (input !== seen.input) setHeld(latest);
    else if (!held.nextCursor) setHeld({ ...latest, items: withoutRepeats([...held.items, ...latest.items]) });
  }

  const frozen = { ...input, from: held.from, to: held.to, limit: PAGE_SIZE };
  const { data, error, hasNextPage, isFetching, fetchNextPage } = useInfiniteQuery({
    queryKey: ["held-queries", frozen],
    queryFn: ({ pageParam }) => trpcClient.history.queries.query({ ...frozen, cursor: pageParam }),
    initialPageParam: held.nextCursor ?? undefined,
    getNextPageParam: (page) => page.nextCursor,
    enabled: Boolean(held.nextCursor) && lastWanted + LOOK_AHEAD >= held.items.length,
    staleTime: Infinity,
    gcTime: 0,
    structuralSharing: false,
    meta: { live: false },
  });
  const rows = useMemo(
    () => withoutRepeats([...held.items, ...(data?.pages.flatMap(({ items }) => items) ?? [])]),
    [held, data],
  );
  const wantsMore = hasNextPage && !isFetching && !error && lastWanted + LOOK_AHEAD >= rows.length;
  useEffect(() => {
    if (wantsMore) fetchNextPage();
  }, [wantsMore, fetchNextPage]);

  const complete = !held.nextCursor || (data !== undefined && !hasNextPage);
  const count = complete ? rows.length : Math.max(rows.length, held.total);
  const isPresent = count === latest.total && idsOf(rows.slice(0, latest.items.length)) === idsOf(latest.items);
  return { rows, count, error, sortAgain: isPresent ? null : () => setHeld(latest) };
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

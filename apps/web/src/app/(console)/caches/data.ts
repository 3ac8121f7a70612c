import type { QueryRow } from "@cachedeck/api/history/outputs";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useCacheControls } from "#caches/controls.ts";
import { useRange } from "#time/range.ts";
import { trpcClient } from "#trpc/client.tsx";

const IDS_PER_CALL = 500;

/** The figures of those queries over the page's range. */
export function useFiguresOf(queryIds: number[]): { rows: Map<number, QueryRow> | undefined; error: Error | null } {
  const { name } = useCacheControls().cluster;
  const { range } = useRange();
  const { data, error } = useQuery({
    queryKey: ["figures-of", name, range, queryIds],
    async queryFn(): Promise<QueryRow[]> {
      const batches = Map.groupBy(queryIds, (_id, index) => Math.floor(index / IDS_PER_CALL)).values();
      const pages = await Promise.all(
        [...batches].map((ids) => trpcClient.history.queries.query({ name, ...range, ids, limit: IDS_PER_CALL })),
      );
      return pages.flatMap(({ items }) => items);
    },
    placeholderData: keepPreviousData,
  });
  return { rows: data && new Map(data.map((row) => [row.id, row])), error };
}

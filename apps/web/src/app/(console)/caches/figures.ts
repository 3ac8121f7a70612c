import type { QueryRow } from "@cachedeck/api/history/outputs";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useCacheControls } from "#caches/controls.ts";
import { useRange } from "#time/range.ts";
import { trpcClient } from "#trpc/client.tsx";
import { figuresOptions } from "./figures-options.ts";

/** The figures of those queries over the page's range. */
export function useFiguresOf(queryIds: number[]): { rows: Map<number, QueryRow> | undefined; error: Error | null } {
  const { name } = useCacheControls().cluster;
  const { range } = useRange();
  const { data, error } = useQuery({
    ...figuresOptions(name, range, queryIds, trpcClient.history.queries.query),
    placeholderData: keepPreviousData,
  });
  return { rows: data && new Map(data.map((row) => [row.id, row])), error };
}

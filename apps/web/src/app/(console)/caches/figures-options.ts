import type { Range } from "#time/range.ts";
import type { Inputs, Outputs } from "#trpc/query-client.ts";

const IDS_PER_CALL = 500;

type List = Outputs["history"]["queries"];

/** The figures of those queries, as one read however many they are. */
export function figuresOptions(
  name: string,
  range: Range,
  queryIds: number[],
  list: (input: Inputs["history"]["queries"]) => Promise<List>,
): { queryKey: unknown[]; queryFn: () => Promise<List["items"]> } {
  return {
    queryKey: ["figures-of", name, range, queryIds],
    async queryFn() {
      const batches = Map.groupBy(queryIds, (_id, index) => Math.floor(index / IDS_PER_CALL)).values();
      const pages = await Promise.all(batches.map((ids) => list({ name, ...range, ids, limit: IDS_PER_CALL })));
      return pages.flatMap(({ items }) => items);
    },
  };
}

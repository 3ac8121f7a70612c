import { type ReactNode, useState } from "react";
import { Button } from "./button.tsx";
import { formatCount } from "./format.ts";

/** The first few of a list, and the button that shows the rest. */
export function useFirstFew<Item>(items: readonly Item[], few: number): [shown: readonly Item[], showAll: ReactNode] {
  const [all, setAll] = useState(false);
  if (all || items.length <= few) return [items, null];
  const showAll = (
    <Button size="sm" className="self-center" onClick={() => setAll(true)}>
      Show all {formatCount(items.length)}
    </Button>
  );
  return [items.slice(0, few), showAll];
}

interface Paged {
  hasNextPage: boolean;
  isFetchingNextPage: boolean;
  fetchNextPage: () => unknown;
}

export function ShowOlder({ list }: { list: Paged }): ReactNode {
  return (
    list.hasNextPage && (
      <Button className="self-center" busy={list.isFetchingNextPage} onClick={() => list.fetchNextPage()}>
        Show older
      </Button>
    )
  );
}

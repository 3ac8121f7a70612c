"use client";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Radio, SearchX } from "lucide-react";
import { useQueryStates } from "nuqs";
import { type ReactNode, useState } from "react";
import { useCacheControls } from "#caches/controls.ts";
import { CsvButton } from "#figures/csv.tsx";
import { useHref } from "#shell/cluster.tsx";
import { trpcClient, useTRPC } from "#trpc/client.tsx";
import { Button, ButtonLink } from "#ui/button.tsx";
import { useDebounced } from "#ui/debounce.ts";
import { plural } from "#ui/format.ts";
import { Empty, Loaded } from "#ui/states.tsx";
import { Filters, NO_FILTERS } from "./filters.tsx";
import { type ListInput, listInput, listParams } from "./params.ts";
import { QueryTable } from "./table.tsx";

function NoQueries({ input, onClear }: { input: ListInput; onClear: () => void }): ReactNode {
  const href = useHref();
  if ([input.search, input.schema, input.account, input.verdict, input.cached].some((filter) => filter !== undefined)) {
    return (
      <Empty icon={SearchX} title="No query matches" action={<Button onClick={onClear}>Clear the filters</Button>}>
        Values are left out of a query's text, so search for the name of a table or a column.
      </Empty>
    );
  }
  return (
    <Empty
      icon={Radio}
      title="Waiting for queries"
      action={<ButtonLink href={href("/fleet")}>Check the fleet</ButtonLink>}
    >
      They appear here within seconds of passing through a connected node.
    </Empty>
  );
}

export function QueryList(): ReactNode {
  const { name } = useCacheControls().cluster;
  const [params, setParams] = useQueryStates(listParams);
  const input = listInput(name, { ...params, search: useDebounced(params.search) });
  const list = useQuery(useTRPC().history.queries.queryOptions(input, { placeholderData: keepPreviousData }));
  // While another sort or filter loads, the table stays with the input that its rows belong to.
  const [shownInput, setShownInput] = useState(input);
  if (!list.isPlaceholderData && JSON.stringify(input) !== JSON.stringify(shownInput)) setShownInput(input);

  return (
    <section aria-label="Query list" aria-busy={list.isPlaceholderData} className="flex flex-col gap-3">
      <div className="flex flex-wrap items-center gap-2">
        <Filters />
        <div className="ml-auto flex items-center gap-2">
          <p className="text-muted max-sm:hidden">{list.data && plural(list.data.total, "query", "queries")}</p>
          <CsvButton what="the queries" read={() => trpcClient.history.queriesCsv.query(input)} />
        </div>
      </div>
      <Loaded query={list}>
        {(latest) => (
          <QueryTable
            input={shownInput}
            latest={latest}
            empty={<NoQueries input={shownInput} onClear={() => setParams(NO_FILTERS)} />}
          />
        )}
      </Loaded>
    </section>
  );
}

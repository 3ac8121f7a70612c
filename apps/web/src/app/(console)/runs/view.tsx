"use client";
import { MAX_COMPARED_RUNS } from "@cachedeck/core/runs/run";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { ArrowDown, FlaskConical } from "lucide-react";
import { parseAsArrayOf, parseAsInteger, parseAsString, useQueryState } from "nuqs";
import { type ReactNode, useState } from "react";
import { useCan } from "#shell/me.ts";
import { useTRPC } from "#trpc/client.tsx";
import { Button, buttonClass } from "#ui/button.tsx";
import { CodeBlock } from "#ui/code.tsx";
import { useDebounced } from "#ui/debounce.ts";
import { SearchInput } from "#ui/field.tsx";
import { plural } from "#ui/format.ts";
import { Page, Section } from "#ui/page.tsx";
import { Empty, Loaded } from "#ui/states.tsx";
import { toggled } from "#ui/toggled.ts";
import { Comparison } from "./comparison.tsx";
import { ImportButton } from "./import.tsx";
import { RunList } from "./list.tsx";

const RECORD = "cachedeck runs record --name before -- sysbench oltp_read_only --report-interval=1 ... run";

/** Under a longer list the comparison is out of sight. */
const SHORT_LIST = 12;

function NoRuns(): ReactNode {
  return (
    <Empty icon={FlaskConical} title="No runs yet" action={<CodeBlock code={RECORD} label="Command" />}>
      Import what sysbench or perf stat printed, or wrap any load command to record it.
    </Empty>
  );
}

export function Runs(): ReactNode {
  const [chosen, setChosen] = useQueryState("runs", parseAsArrayOf(parseAsInteger).withDefault([]));
  const [search, setSearch] = useQueryState("search", parseAsString.withDefault(""));
  const [cursor, setCursor] = useState<number>();
  const input = { search: useDebounced(search), cursor };
  const list = useQuery(useTRPC().runs.list.queryOptions(input, { placeholderData: keepPreviousData }));
  const choose = (id: number, on: boolean): void =>
    void setChosen((ids) => toggled(ids, id, on).slice(-MAX_COMPARED_RUNS));
  const searchBox = (
    <SearchInput
      label="Search runs"
      value={search}
      onChange={(event) => {
        setCursor(undefined);
        void setSearch(event.target.value);
      }}
    />
  );

  return (
    <Page title="Runs" actions={useCan("operator") && <ImportButton onSaved={(id) => choose(id, true)} />}>
      <Loaded query={list}>
        {({ items, nextCursor }) =>
          items.length === 0 && !input.search && !cursor ? (
            <NoRuns />
          ) : (
            <Section
              title="Saved runs"
              description="Tick runs to put them side by side. The first is the base."
              actions={searchBox}
            >
              <RunList runs={items} chosen={chosen} onChoose={choose} />
              {(cursor || nextCursor) && (
                <div className="flex gap-2">
                  {cursor && (
                    <Button size="sm" onClick={() => setCursor(undefined)}>
                      Newest runs
                    </Button>
                  )}
                  {nextCursor && (
                    <Button size="sm" onClick={() => setCursor(nextCursor)}>
                      Older runs
                    </Button>
                  )}
                </div>
              )}
              {chosen.length > 0 && items.length > SHORT_LIST && (
                <a href="#comparison" className={`${buttonClass({})} sticky bottom-5 self-center shadow-float`}>
                  <ArrowDown />
                  See {plural(chosen.length, "run")} side by side
                </a>
              )}
            </Section>
          )
        }
      </Loaded>
      {chosen.length > 0 && <Comparison ids={chosen} onChange={(ids) => void setChosen(ids)} />}
    </Page>
  );
}

"use client";
import type { Comparison } from "@cachedeck/api/history/outputs";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { ChevronDown, Layers } from "lucide-react";
import { useQueryStates } from "nuqs";
import { type ReactNode, useState } from "react";
import { useCacheControls } from "#caches/controls.ts";
import { FoldedSql } from "#figures/query-link.tsx";
import { RangeField } from "#time/range-field.tsx";
import { useTimeZone } from "#time/zone.tsx";
import { useTRPC } from "#trpc/client.tsx";
import { Button } from "#ui/button.tsx";
import { useDebounced } from "#ui/debounce.ts";
import { SearchInput } from "#ui/field.tsx";
import { OptionButton, Popover } from "#ui/popover.tsx";
import { Select } from "#ui/select.tsx";
import { Loaded, Skeleton } from "#ui/states.tsx";
import { type CompareParams, compareParams, earlierRange } from "./params.ts";

function QueryChoices({ onChoose }: { onChoose: (queryId: number | null) => void }): ReactNode {
  const { name } = useCacheControls().cluster;
  const [search, setSearch] = useState("");
  const input = { name, search: useDebounced(search).trim() || undefined, limit: 8 };
  const list = useQuery(
    useTRPC().history.queries.queryOptions(input, { placeholderData: keepPreviousData, meta: { live: false } }),
  );
  return (
    <>
      <SearchInput
        label="Find a query"
        maxLength={200}
        className="m-1"
        value={search}
        onChange={(event) => setSearch(event.target.value)}
      />
      <OptionButton onClick={() => onChoose(null)}>
        <Layers className="text-faint" />
        Whole cluster
      </OptionButton>
      <Loaded query={list} skeleton={<Skeleton className="h-64" />}>
        {({ items }) => (
          <>
            {items.map(({ id, text }) => (
              <OptionButton key={id} onClick={() => onChoose(id)}>
                <FoldedSql text={text} />
              </OptionButton>
            ))}
            {items.length === 0 && <p className="px-2 py-1.5 text-faint">No query matches.</p>}
          </>
        )}
      </Loaded>
    </>
  );
}

const DISTANCES = [
  { value: "previous", label: "the period before" },
  { value: "1d", label: "a day earlier" },
  { value: "7d", label: "a week earlier" },
  { value: "custom", label: "another period" },
];

/** Chooses what is compared, and when. Changing a ready before-and-after starts from its periods. */
export function PeriodPicker({ comparison }: { comparison: Comparison | undefined }): ReactNode {
  const { timeZone } = useTimeZone();
  const [stored, setStored] = useQueryStates(compareParams, { history: "push" });

  const ready = stored.event !== null && comparison;
  const params: CompareParams = ready
    ? {
        ...stored,
        from: ready.after.from,
        to: ready.after.to,
        beforeFrom: ready.before.from,
        beforeTo: ready.before.to,
        query: ready.query?.id ?? null,
      }
    : stored;
  const change = (changes: Partial<CompareParams>): void => void setStored({ ...params, ...changes, event: null });
  const before = earlierRange(params, timeZone, Date.now());
  const named = DISTANCES.find(({ value }) => value === (params.back ?? "previous"));
  const distance = (!params.beforeFrom && named?.value) || "custom";

  function chooseDistance(value: string): void {
    if (value === "custom") change({ back: null, beforeFrom: before.from, beforeTo: before.to });
    else change({ back: value === "previous" ? null : value, beforeFrom: null, beforeTo: null });
  }

  const subject = (
    <Button>
      <span className="sr-only">Subject:</span>
      {params.query === null ? "Whole cluster" : `Query ${params.query}`}
      <ChevronDown className="text-faint" />
    </Button>
  );
  return (
    <div className="flex flex-wrap items-center gap-2">
      <Popover label="What to compare" align="start" trigger={subject} className="flex w-xl flex-col p-1">
        {(close) => (
          <QueryChoices
            onChoose={(query) => {
              change({ query });
              close();
            }}
          />
        )}
      </Popover>
      <RangeField label="Later period" range={{ from: params.from, to: params.to }} onChange={change} />
      <span className="text-muted">against</span>
      <Select label="Compare against" options={DISTANCES} value={distance} onChange={chooseDistance} />
      {distance === "custom" && (
        <RangeField
          label="Earlier period"
          range={before}
          onChange={({ from, to }) => change({ beforeFrom: from, beforeTo: to })}
        />
      )}
    </div>
  );
}

"use client";
import type { ListSort } from "@cachedeck/core/history/ranking";
import { useQuery } from "@tanstack/react-query";
import { useQueryStates } from "nuqs";
import type { ReactNode } from "react";
import { useCacheControls } from "#caches/controls.ts";
import { VERDICTS } from "#caches/verdict.tsx";
import { useTRPC } from "#trpc/client.tsx";
import { choicesOf } from "#ui/choice.ts";
import { SearchInput } from "#ui/field.tsx";
import { ChoiceMenu, Filter } from "#ui/filter.tsx";
import { listParams } from "./params.ts";

export const NO_FILTERS = { search: null, schema: null, account: null, verdict: null, cached: null };

const VERDICT_CHOICES = (["safe", "caution", "unsafe"] as const).map((value) => ({
  value,
  label: VERDICTS[value].label,
}));
/** For a window too narrow to show each column's heading. */
const SORT_CHOICES = [
  { value: "cpu", label: "Most CPU" },
  { value: "opportunity", label: "Most to free" },
  { value: "calls", label: "Most calls" },
  { value: "hitRatio", label: "Highest hit ratio" },
  { value: "p95Ms", label: "Highest p95" },
  { value: "cpuMsPerCall", label: "Most CPU per query" },
] as const;
const CACHED_CHOICES = [
  { value: "yes", label: "Cached" },
  { value: "no", label: "Not cached" },
] as const;

export function Filters(): ReactNode {
  const { name } = useCacheControls().cluster;
  const [{ search, schema, account, verdict, cached, sort }, set] = useQueryStates(listParams);
  const { data: facets } = useQuery(useTRPC().history.facets.queryOptions({ name }));
  return (
    <>
      <SearchInput
        label="Search queries"
        maxLength={200}
        className="w-full sm:w-52 xl:w-72"
        value={search}
        onChange={(event) => set({ search: event.target.value })}
      />
      <Filter label="Verdict" options={VERDICT_CHOICES} value={verdict} onChange={(verdict) => set({ verdict })} />
      <Filter label="Cache" options={CACHED_CHOICES} value={cached} onChange={(cached) => set({ cached })} />
      <Filter
        label="Account"
        options={choicesOf(facets?.accounts)}
        value={account}
        onChange={(account) => set({ account })}
      />
      <Filter
        label="Schema"
        options={choicesOf(facets?.schemas)}
        value={schema}
        onChange={(schema) => set({ schema })}
      />
      <ChoiceMenu<ListSort>
        label="Sort by"
        className="xl:hidden"
        options={SORT_CHOICES}
        value={sort}
        onChange={(sort) => set({ sort, order: null })}
      />
    </>
  );
}

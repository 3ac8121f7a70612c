"use client";
import { FIGURE_HEADER, figureCells } from "@cachedeck/api/history/sheets";
import { toCsv } from "@cachedeck/core/history/csv";
import type { Figures } from "@cachedeck/core/history/figures";
import { useQuery } from "@tanstack/react-query";
import { SearchX, Zap } from "lucide-react";
import { parseAsString, parseAsStringLiteral, useQueryStates } from "nuqs";
import { type ReactNode, useState } from "react";
import { BulkBar } from "#caches/bulk-bar.tsx";
import { CacheMenu } from "#caches/cache-menu.tsx";
import { type CachedQuery, useCacheControls } from "#caches/controls.ts";
import { PauseAllButton } from "#caches/pause-switch.tsx";
import { SelectAll, type Selection, useSelection } from "#caches/selection.tsx";
import { CacheState, isTrouble } from "#caches/state.tsx";
import { TtlButton } from "#caches/ttl.tsx";
import { CsvButton } from "#figures/csv.tsx";
import { FIGURES, FigureValue } from "#figures/figures.tsx";
import { Filter } from "#figures/filter.tsx";
import { QueryLink } from "#figures/query-link.tsx";
import { useHref } from "#shell/cluster.tsx";
import { Time } from "#time/time.tsx";
import { useTRPC } from "#trpc/client.tsx";
import { Button, ButtonLink } from "#ui/button.tsx";
import { Checkbox, SearchInput } from "#ui/field.tsx";
import { formatCount } from "#ui/format.ts";
import { CallProblem } from "#ui/problem.tsx";
import { Empty, Loaded } from "#ui/states.tsx";
import { Table, Td, Th } from "#ui/table.tsx";
import { useFiguresOf } from "./figures.ts";
import { Placement } from "./placement.tsx";

const SHOWN_AT_ONCE = 100;
const COLUMNS = ["callsPerSecond", "hitRatio", "cpuSavedCores"] as const;
const SHOWN = { callsPerSecond: "max-xl:hidden", hitRatio: "max-md:hidden", cpuSavedCores: "max-sm:hidden" };

const cacheParams = {
  search: parseAsString.withDefault(""),
  node: parseAsString,
  state: parseAsStringLiteral(["serving", "trouble", "paused"]),
  sort: parseAsStringLiteral(COLUMNS).withDefault("cpuSavedCores"),
};

const STATE_CHOICES = [
  { value: "serving", label: "Serving" },
  { value: "trouble", label: "Needs attention" },
  { value: "paused", label: "Paused" },
] as const;

type FiguresById = ReadonlyMap<number, Figures>;

/** Trouble first, then by the chosen figure as it stood when that was chosen: rows hold still while figures move. */
function useSorted(
  queries: CachedQuery[],
  figures: FiguresById | undefined,
  sort: (typeof COLUMNS)[number],
): CachedQuery[] {
  const [held, setHeld] = useState({ figures, sort });
  if (held.sort !== sort || (!held.figures && figures)) setHeld({ figures, sort });
  const value = ({ id }: CachedQuery): number => held.figures?.get(id)?.[sort] ?? -1;
  const trouble = ({ cache }: CachedQuery): number => Number(isTrouble(cache.state));
  return queries.toSorted((a, b) => trouble(b) - trouble(a) || value(b) - value(a));
}

function csvOf(queries: CachedQuery[], figures: FiguresById | undefined): string {
  const settings = ["state", "engine", "kind", "ttlMs", "owner", "expiresAt"] as const;
  const rows = queries.map(({ id, text, cache }) => {
    const row = figures?.get(id);
    const nodes = cache.nodes.map(({ name }) => name).join(", ");
    return [id, text, nodes, ...settings.map((name) => cache[name]), ...(row ? figureCells(row) : [])];
  });
  return toCsv(["id", "text", "nodes", ...settings, ...FIGURE_HEADER], rows);
}

function CacheRow({
  query,
  figures,
  selection,
}: {
  query: CachedQuery;
  figures?: Figures;
  selection: Selection;
}): ReactNode {
  const { enabled } = useCacheControls();
  const { id, cache } = query;
  const selected = selection.chosen.has(id);
  return (
    <tr className={selected ? "bg-accent/5" : undefined}>
      {enabled && (
        <Td className="pr-0 max-sm:hidden">
          <Checkbox
            hideLabel
            label={`Select query ${id}`}
            checked={selected}
            onChange={(checked) => selection.set([query], checked)}
          />
        </Td>
      )}
      <Td className="w-full max-w-0 max-sm:pr-0 max-sm:pl-4">
        <QueryLink query={query} />
      </Td>
      <Td aria-live="polite" title={cache.diagnosis[0]?.message} className="max-sm:pr-0 sm:min-w-28">
        <CacheState cache={cache} />
      </Td>
      <Td className="max-sm:pr-0">
        <TtlButton cache={cache} />
      </Td>
      <Td className="max-md:hidden">
        <Placement cache={cache} />
      </Td>
      {COLUMNS.map((name) => (
        <Td key={name} numeric className={SHOWN[name]}>
          <FigureValue of={figures} name={name} />
        </Td>
      ))}
      <Td title={cache.owner} className="max-w-40 truncate text-muted max-[87rem]:hidden">
        {cache.owner}
      </Td>
      <Td className="text-muted max-xl:hidden">
        {cache.expiresAt ? <Time at={cache.expiresAt} /> : <span className="text-faint">Never</span>}
      </Td>
      <Td className="pl-1">
        <CacheMenu query={query} />
      </Td>
    </tr>
  );
}

function CacheTable({ queries }: { queries: CachedQuery[] }): ReactNode {
  const { cluster, enabled } = useCacheControls();
  const [{ search, node, state, sort }, set] = useQueryStates(cacheParams);
  const [limit, setLimit] = useState(SHOWN_AT_ONCE);
  const { rows: figures, error } = useFiguresOf(queries.map(({ id }) => id));
  const selection = useSelection(queries);
  const nodeNames = new Set(queries.flatMap(({ cache }) => cache.nodes.map(({ name }) => name)));
  const matching = useSorted(queries, figures, sort).filter(
    ({ text, cache }) =>
      `${text} ${cache.owner}`.toLowerCase().includes(search.trim().toLowerCase()) &&
      (!node || cache.nodes.some(({ name }) => name === node)) &&
      (!state || (state === "trouble" ? isTrouble(cache.state) : cache.state === state)),
  );
  const clear = <Button onClick={() => set({ search: null, node: null, state: null })}>Clear the filters</Button>;

  return (
    <>
      <div className="flex flex-wrap items-center gap-2">
        <SearchInput
          label="Search caches"
          className="w-full sm:w-72"
          value={search}
          onChange={(event) => set({ search: event.target.value })}
        />
        <Filter label="State" options={STATE_CHOICES} value={state} onChange={(state) => set({ state })} />
        <Filter
          label="Node"
          options={[...nodeNames].sort().map((value) => ({ value, label: value }))}
          value={node}
          onChange={(node) => set({ node })}
        />
        <span className="ml-auto flex gap-2">
          <PauseAllButton />
          <CsvButton
            what="the caches"
            read={() => ({ filename: `${cluster.name}-caches.csv`, text: csvOf(matching, figures) })}
          />
        </span>
      </div>
      <CallProblem error={error} />
      {matching.length === 0 ? (
        <Empty icon={SearchX} title="No cache matches" action={clear} />
      ) : (
        <Table bleed label="Caches">
          <thead>
            <tr>
              {enabled && (
                <Th className="pr-0 max-sm:hidden">
                  <SelectAll selection={selection} total={matching.length} queries={matching} />
                </Th>
              )}
              <Th className="max-sm:pl-4">Query</Th>
              <Th>State</Th>
              <Th>TTL</Th>
              <Th className="max-md:hidden">Nodes</Th>
              {COLUMNS.map((name) => (
                <Th
                  key={name}
                  numeric
                  className={SHOWN[name]}
                  sorted={sort === name && "descending"}
                  onSort={() => set({ sort: name })}
                >
                  {FIGURES[name].label}
                </Th>
              ))}
              <Th className="max-[87rem]:hidden">Owner</Th>
              <Th className="max-xl:hidden">Expires</Th>
              <Th>
                <span className="sr-only">Actions</span>
              </Th>
            </tr>
          </thead>
          <tbody>
            {matching.slice(0, limit).map((query) => (
              <CacheRow key={query.id} query={query} figures={figures?.get(query.id)} selection={selection} />
            ))}
          </tbody>
        </Table>
      )}
      {matching.length > limit && (
        <Button className="self-center" onClick={() => setLimit(limit + SHOWN_AT_ONCE)}>
          Show more of {formatCount(matching.length)}
        </Button>
      )}
      <BulkBar selection={selection} />
    </>
  );
}

function NoCaches(): ReactNode {
  const { cluster } = useCacheControls();
  const browse = (
    <ButtonLink variant="primary" href={useHref()("/queries")}>
      Browse queries
    </ButtonLink>
  );
  return (
    <Empty icon={Zap} title="No caches yet" action={browse}>
      {cluster.observeOnly
        ? `${cluster.name} is observe-only, so nothing is written to its nodes. You can still see what is worth caching.`
        : "Queries lists what costs your database most. A safe one is cached in one click."}
    </Empty>
  );
}

export function OurCaches(): ReactNode {
  const { name } = useCacheControls().cluster;
  const list = useQuery(useTRPC().caches.list.queryOptions({ name }));
  return (
    <section aria-label="Cache list" className="flex flex-col gap-3">
      <Loaded query={list}>{({ items }) => (items.length > 0 ? <CacheTable queries={items} /> : <NoCaches />)}</Loaded>
    </section>
  );
}

"use client";
import { FIGURE_HEADER, figureCells } from "@cachedeck/api/history/sheets";
import { toCsv } from "@cachedeck/core/history/csv";
import type { Figures } from "@cachedeck/core/history/figures";
import { useQuery } from "@tanstack/react-query";
import { SearchX, Zap } from "lucide-react";
import { parseAsString, parseAsStringLiteral, useQueryStates } from "nuqs";
import { type ReactNode, useDeferredValue, useState } from "react";
import { BulkBar } from "#caches/bulk-bar.tsx";
import { CacheMenu } from "#caches/cache-menu.tsx";
import { type CachedQuery, useCacheControls } from "#caches/controls.ts";
import { PauseAllButton } from "#caches/pause-switch.tsx";
import { SelectAll, SelectOne, useSelection } from "#caches/selection.tsx";
import { CacheState, isTrouble } from "#caches/state.tsx";
import { TtlButton } from "#caches/ttl.tsx";
import { figureColumn, QUERY_COLUMN } from "#figures/columns.tsx";
import { CsvButton } from "#figures/csv.tsx";
import { useHref } from "#shell/cluster.tsx";
import { Time } from "#time/time.tsx";
import { useTRPC } from "#trpc/client.tsx";
import { Button, ButtonLink } from "#ui/button.tsx";
import { choicesOf } from "#ui/choice.ts";
import { Clipped, type Column, DataTable } from "#ui/data-table.tsx";
import { SearchInput } from "#ui/field.tsx";
import { Filter } from "#ui/filter.tsx";
import { formatCount } from "#ui/format.ts";
import { matches } from "#ui/matches.ts";
import { CallProblem } from "#ui/problem.tsx";
import { Empty, Loaded } from "#ui/states.tsx";
import { useFiguresOf } from "./figures.ts";
import { Placement } from "./placement.tsx";

const SHOWN_AT_ONCE = 100;
/** The first paint has the rows that fill a laptop's window. The rest follow. */
const FIRST_ROWS = 17;
const COLUMNS = ["callsPerSecond", "hitRatio", "cpuSavedCores"] as const;
const SHOWN_FROM = { callsPerSecond: "xl", hitRatio: "md", cpuSavedCores: "sm" } as const;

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

const SETTING_COLUMNS: Column<CachedQuery>[] = [
  {
    title: "State",
    className: "sm:min-w-28",
    cell: ({ cache }) => (
      <span aria-live="polite" title={cache.diagnosis[0]?.message}>
        <CacheState cache={cache} />
      </span>
    ),
  },
  { title: "TTL", from: "sm", cell: ({ cache }) => <TtlButton cache={cache} /> },
  { title: "Nodes", from: "md", cell: ({ cache }) => <Placement cache={cache} /> },
];

const LAST_COLUMNS: Column<CachedQuery>[] = [
  {
    title: "Owner",
    from: "wide",
    className: "max-w-40 text-muted",
    cell: ({ cache }) => <Clipped text={cache.owner} />,
  },
  {
    title: "Expires",
    from: "xl",
    className: "text-muted",
    cell: ({ cache }) => (cache.expiresAt ? <Time at={cache.expiresAt} /> : "Never"),
  },
];

function CacheTable({ queries }: { queries: CachedQuery[] }): ReactNode {
  const { cluster, enabled } = useCacheControls();
  const [{ search, node, state, sort }, set] = useQueryStates(cacheParams);
  const [limit, setLimit] = useState(SHOWN_AT_ONCE);
  const drawn = useDeferredValue(limit, FIRST_ROWS);
  const { rows: figures, error } = useFiguresOf(queries.map(({ id }) => id));
  const selection = useSelection(queries);
  const nodeNames = new Set(queries.flatMap(({ cache }) => cache.nodes.map(({ name }) => name)));
  const matching = useSorted(queries, figures, sort).filter(
    ({ text, cache }) =>
      matches(`${text} ${cache.owner}`, search) &&
      (!node || cache.nodes.some(({ name }) => name === node)) &&
      (!state || (state === "trouble" ? isTrouble(cache.state) : cache.state === state)),
  );
  const select: Column<CachedQuery> = {
    title: "Select",
    from: "sm",
    className: "pr-0",
    head: <SelectAll selection={selection} total={matching.length} queries={matching} />,
    cell: (query) => <SelectOne query={query} selected={selection.chosen.has(query.id)} onSelect={selection.set} />,
  };
  const figureColumns = COLUMNS.map((name) =>
    figureColumn(name, ({ id }: CachedQuery) => figures?.get(id), {
      from: SHOWN_FROM[name],
      sorted: sort === name && "descending",
      onSort: () => set({ sort: name }),
    }),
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
          options={choicesOf([...nodeNames].sort())}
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
        <DataTable
          bleed
          label="Caches"
          rows={matching.slice(0, drawn)}
          rowKey={({ id }) => id}
          isChosen={({ id }) => selection.chosen.has(id)}
          columns={[enabled && select, QUERY_COLUMN, ...SETTING_COLUMNS, ...figureColumns, ...LAST_COLUMNS]}
          actions={(query) => <CacheMenu query={query} />}
        />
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

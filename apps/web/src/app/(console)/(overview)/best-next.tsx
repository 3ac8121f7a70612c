"use client";
import type { QueryRow } from "@cachedeck/api/history/outputs";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Sparkles } from "lucide-react";
import { type ReactNode, useState } from "react";
import { CacheCell } from "#caches/cache-menu.tsx";
import { useCacheControls } from "#caches/controls.ts";
import { FigureValue } from "#figures/figures.tsx";
import { QueryLink } from "#figures/query-link.tsx";
import { CpuShare } from "#figures/share.tsx";
import { useHref } from "#shell/cluster.tsx";
import { useRange } from "#time/range.ts";
import { useTRPC } from "#trpc/client.tsx";
import { ButtonLink } from "#ui/button.tsx";
import { Section } from "#ui/page.tsx";
import { Empty, Loaded } from "#ui/states.tsx";
import { Table, Td, Th } from "#ui/table.tsx";

const SHOWN = 5;
/** Enough to reach past the queries that are cached already. */
const CONSIDERED = 50;

/** A row keeps its place once shown, so that it can be watched going from applying to serving. */
function Candidates({ ranked }: { ranked: QueryRow[] }): ReactNode {
  const [held, setHeld] = useState<QueryRow[]>([]);
  const newcomers = ranked.filter(({ id, cache, proxied }) => proxied && !cache && !held.some((row) => row.id === id));
  if (held.length < SHOWN && newcomers.length > 0) setHeld([...held, ...newcomers].slice(0, SHOWN));
  if (held.length === 0) {
    return (
      <Empty icon={Sparkles} title="Nothing to suggest yet">
        Safe queries without a cache appear here once they pass through a proxy.
      </Empty>
    );
  }
  return (
    <Table label="Best next caches">
      <thead>
        <tr>
          <Th>Query</Th>
          <Th numeric className="max-md:hidden">
            Calls
          </Th>
          <Th numeric className="max-md:hidden">
            CPU per query
          </Th>
          <Th numeric className="max-sm:hidden">
            Backend CPU
          </Th>
          <Th numeric className="sm:min-w-52">
            Cache
          </Th>
        </tr>
      </thead>
      <tbody>
        {held
          .map((row) => ranked.find(({ id }) => id === row.id) ?? row)
          .map((row) => (
            <tr key={row.id}>
              <Td className="w-full max-w-0">
                <QueryLink query={row} />
              </Td>
              <Td numeric className="max-md:hidden">
                <FigureValue of={row} name="callsPerSecond" />
              </Td>
              <Td numeric className="max-md:hidden">
                <FigureValue of={row} name="cpuMsPerCall" />
              </Td>
              <Td numeric className="max-sm:hidden">
                <CpuShare row={row} />
              </Td>
              <Td>
                <CacheCell query={row} />
              </Td>
            </tr>
          ))}
      </tbody>
    </Table>
  );
}

export function BestNext(): ReactNode {
  const { name } = useCacheControls().cluster;
  const { range } = useRange();
  const input = { name, ...range, verdict: "safe", active: true, limit: CONSIDERED } as const;
  const list = useQuery(useTRPC().history.queries.queryOptions(input, { placeholderData: keepPreviousData }));
  const all = (
    <ButtonLink size="sm" href={useHref()("/queries")}>
      All queries
    </ButtonLink>
  );
  return (
    <Section title="Best next caches" description="The safe queries that cost the database most." actions={all}>
      <Loaded query={list}>{({ items }) => <Candidates ranked={items} />}</Loaded>
    </Section>
  );
}

"use client";
import { formatDuration } from "@cachedeck/core/time/duration";
import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { useCacheControls } from "#caches/controls.ts";
import { VerdictButton } from "#caches/verdict.tsx";
import { FIGURES, FigureValue } from "#figures/figures.tsx";
import { QueryLink } from "#figures/query-link.tsx";
import { useTRPC } from "#trpc/client.tsx";
import { Button } from "#ui/button.tsx";
import { Dialog } from "#ui/dialog.tsx";
import { Section } from "#ui/page.tsx";
import { Sql } from "#ui/sql.tsx";
import { Table, Td, Th } from "#ui/table.tsx";
import { Tooltip } from "#ui/tooltip.tsx";
import { AdoptForm, type ForeignCache } from "./adopt.tsx";
import { useFiguresOf } from "./figures.ts";

const COLUMNS = ["hitRatio", "cpuSavedCores"] as const;

function whyNotAdoptable({ adoptable, query }: ForeignCache): string | null {
  if (!adoptable) return "This rule does more than cache one statement that applications have sent.";
  return query?.cache ? "This query has a cache here already. Remove that one first." : null;
}

function AdoptButton({ foreign }: { foreign: ForeignCache }): ReactNode {
  const [open, setOpen] = useState(false);
  const why = whyNotAdoptable(foreign);
  if (why && !open) {
    return (
      <Tooltip content={why}>
        <Button
          size="sm"
          aria-disabled
          aria-description={why}
          className="cursor-not-allowed! border-dashed align-middle font-normal text-faint!"
        >
          Adopt
        </Button>
      </Tooltip>
    );
  }
  const trigger = (
    <Button size="sm" className="align-middle">
      Adopt
    </Button>
  );
  return (
    <Dialog title="Adopt this cache" trigger={trigger} open={open} onOpenChange={setOpen}>
      <AdoptForm foreign={foreign} onDone={() => setOpen(false)} />
    </Dialog>
  );
}

export function ForeignCaches(): ReactNode {
  const { cluster, enabled } = useCacheControls();
  const foreign = useQuery(useTRPC().caches.list.queryOptions({ name: cluster.name })).data?.foreign ?? [];
  const { rows } = useFiguresOf(foreign.flatMap(({ query }) => query?.id ?? []));
  if (foreign.length === 0) return null;
  return (
    <Section
      title="Other people's caches"
      description="Rules that were made outside Cachedeck. It leaves them alone until you adopt them."
    >
      <Table label="Other people's caches">
        <thead>
          <tr>
            <Th>Query or pattern</Th>
            <Th>TTL</Th>
            <Th className="max-md:hidden">Nodes</Th>
            {COLUMNS.map((name) => (
              <Th key={name} numeric className="max-sm:hidden">
                {FIGURES[name].label}
              </Th>
            ))}
            <Th className="max-md:hidden">Verdict</Th>
            <Th>
              <span className="sr-only">Actions</span>
            </Th>
          </tr>
        </thead>
        <tbody>
          {foreign.map((rule) => {
            const { query, nodes, text, kind, ttlMs } = rule;
            const names = nodes.map(({ name }) => name).join(", ");
            return (
              <tr key={`${nodes[0]?.nodeId} ${nodes[0]?.ref}`}>
                <Td className="w-full max-w-0">
                  {query ? <QueryLink query={query} /> : <Sql text={text ?? `Rule ${nodes[0]?.ref}`} />}
                </Td>
                <Td className="whitespace-nowrap">{kind === "deep" ? "Deep" : formatDuration(ttlMs)}</Td>
                <Td title={names} className="max-w-48 truncate text-muted max-md:hidden">
                  {names}
                </Td>
                {COLUMNS.map((name) => (
                  <Td key={name} numeric className="max-sm:hidden">
                    <FigureValue of={rows?.get(query?.id ?? 0)} name={name} />
                  </Td>
                ))}
                <Td className="max-md:hidden">{query && <VerdictButton query={query} />}</Td>
                <Td numeric>{enabled && <AdoptButton foreign={rule} />}</Td>
              </tr>
            );
          })}
        </tbody>
      </Table>
    </Section>
  );
}

"use client";
import type { Figures } from "@cachedeck/core/history/figures";
import { formatDuration } from "@cachedeck/core/time/duration";
import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useCacheControls } from "#caches/controls.ts";
import { VerdictButton } from "#caches/verdict.tsx";
import { figureColumn } from "#figures/columns.tsx";
import { QueryLink } from "#figures/query-link.tsx";
import { useTRPC } from "#trpc/client.tsx";
import { Button } from "#ui/button.tsx";
import { Clipped, DataTable, FILL } from "#ui/data-table.tsx";
import { Dialog } from "#ui/dialog.tsx";
import { Section } from "#ui/page.tsx";
import { RefusedButton } from "#ui/refused-button.tsx";
import { Sql } from "#ui/sql.tsx";
import { AdoptForm, type ForeignCache } from "./adopt.tsx";
import { useFiguresOf } from "./figures.ts";

function whyNotAdoptable({ adoptable, query }: ForeignCache): string | null {
  if (!adoptable) return "This rule does more than cache one statement that applications have sent.";
  return query?.cache ? "This query has a cache here already. Remove that one first." : null;
}

function AdoptButton({ foreign }: { foreign: ForeignCache }): ReactNode {
  const why = whyNotAdoptable(foreign);
  if (why)
    return (
      <RefusedButton size="sm" why={why}>
        Adopt
      </RefusedButton>
    );
  const trigger = (
    <Button size="sm" className="align-middle">
      Adopt
    </Button>
  );
  return (
    <Dialog title="Adopt this cache" trigger={trigger}>
      {(close) => <AdoptForm foreign={foreign} onDone={close} />}
    </Dialog>
  );
}

export function ForeignCaches(): ReactNode {
  const { cluster, enabled } = useCacheControls();
  const foreign = useQuery(useTRPC().caches.list.queryOptions({ name: cluster.name })).data?.foreign ?? [];
  const { rows } = useFiguresOf(foreign.flatMap(({ query }) => query?.id ?? []));
  const figuresOf = ({ query }: ForeignCache): Figures | undefined => rows?.get(query?.id ?? 0);
  if (foreign.length === 0) return null;
  return (
    <Section
      title="Other people's caches"
      description="Rules that were made outside Cachedeck. It leaves them alone until you adopt them."
    >
      <DataTable
        label="Other people's caches"
        rows={foreign}
        rowKey={({ nodes: [node] }) => `${node?.nodeId} ${node?.ref}`}
        columns={[
          {
            title: "Query or pattern",
            className: FILL,
            cell: ({ query, text, nodes }) =>
              query ? <QueryLink query={query} /> : <Sql text={text ?? `Rule ${nodes[0]?.ref}`} />,
          },
          {
            title: "TTL",
            className: "whitespace-nowrap",
            cell: ({ kind, ttlMs }) => (kind === "deep" ? "Deep" : formatDuration(ttlMs)),
          },
          {
            title: "Nodes",
            from: "md",
            className: "max-w-48 text-muted",
            cell: ({ nodes }) => <Clipped text={nodes.map(({ name }) => name).join(", ")} />,
          },
          figureColumn("hitRatio", figuresOf, { from: "sm" }),
          figureColumn("cpuSavedCores", figuresOf, { from: "sm" }),
          { title: "Verdict", from: "md", cell: ({ query }) => query && <VerdictButton query={query} /> },
        ]}
        actions={enabled && ((rule) => <AdoptButton foreign={rule} />)}
      />
    </Section>
  );
}

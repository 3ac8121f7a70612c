"use client";
import type { ReactNode } from "react";
import { useHref } from "#shell/cluster.tsx";
import { DataTable } from "#ui/data-table.tsx";
import { Figure } from "#ui/figure.tsx";
import { formatCount, formatNumber, formatPercent } from "#ui/format.ts";
import { Link } from "#ui/link.tsx";
import { Section } from "#ui/page.tsx";
import { addressOf, Health, type NodeInfo, troubleOf } from "./health.tsx";
import { type Load, shareFromCache } from "./load.ts";

export function NodeTable({ nodes, loads }: { nodes: NodeInfo[]; loads: ReadonlyMap<number, Load> }): ReactNode {
  const href = useHref();
  const rank = (node: NodeInfo): number => (troubleOf(node) ? 0 : node.profile?.traits || node.isPool ? 1 : 2);
  const sorted = nodes.toSorted((a, b) => rank(a) - rank(b) || a.name.localeCompare(b.name, "en", { numeric: true }));
  return (
    <Section title="Nodes" description="Figures are for the last minute.">
      <DataTable
        id="nodes"
        label="Nodes"
        rows={sorted}
        rowKey={({ id }) => id}
        columns={[
          {
            title: "Node",
            className: "max-w-32 truncate sm:max-w-56",
            cell: ({ id, name }) => (
              <Link href={href(`/fleet/${id}`)} className="rounded-xs font-medium hover:underline">
                {name}
              </Link>
            ),
          },
          { title: "Health", cell: (node) => <Health node={node} /> },
          {
            title: "Server",
            from: "md",
            className: "max-w-72 truncate",
            cell: ({ profile }) => (
              <>
                {profile?.product} <span className="text-faint">{profile?.version}</span>
              </>
            ),
          },
          {
            title: "Address",
            from: "lg",
            className: "max-w-72 truncate font-mono text-xs text-muted",
            cell: addressOf,
          },
          {
            title: "Queries/s",
            numeric: true,
            cell: ({ id }) => <Figure value={loads.get(id)?.queriesPerS} format={formatNumber} />,
          },
          {
            title: "From cache",
            from: "sm",
            numeric: true,
            cell: ({ id }) => <Figure value={shareFromCache(loads.get(id))} format={formatPercent} />,
          },
          {
            title: "Connections",
            from: "sm",
            numeric: true,
            cell: ({ id }) => <Figure value={loads.get(id)?.connections} format={formatCount} />,
          },
        ]}
      />
    </Section>
  );
}

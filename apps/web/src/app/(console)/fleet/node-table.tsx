"use client";
import type { ReactNode } from "react";
import { useHref } from "#shell/cluster.tsx";
import { Figure } from "#ui/figure.tsx";
import { formatCount, formatNumber, formatPercent } from "#ui/format.ts";
import { Link } from "#ui/link.tsx";
import { Section } from "#ui/page.tsx";
import { Table, Td, Th } from "#ui/table.tsx";
import { addressOf, Health, type NodeInfo, troubleOf } from "./health.tsx";
import { type Load, shareFromCache } from "./load.ts";

export function NodeTable({ nodes, loads }: { nodes: NodeInfo[]; loads: ReadonlyMap<number, Load> }): ReactNode {
  const href = useHref();
  const rank = (node: NodeInfo): number => (troubleOf(node) ? 0 : node.profile?.traits || node.isPool ? 1 : 2);
  const sorted = nodes.toSorted((a, b) => rank(a) - rank(b) || a.name.localeCompare(b.name, "en", { numeric: true }));
  return (
    <Section title="Nodes" description="Figures are for the last minute.">
      <Table id="nodes" label="Nodes">
        <thead>
          <tr>
            <Th>Node</Th>
            <Th>Health</Th>
            <Th className="max-md:hidden">Server</Th>
            <Th className="max-lg:hidden">Address</Th>
            <Th numeric>Queries/s</Th>
            <Th numeric className="max-sm:hidden">
              From cache
            </Th>
            <Th numeric className="max-sm:hidden">
              Connections
            </Th>
          </tr>
        </thead>
        <tbody>
          {sorted.map((node) => {
            const load = loads.get(node.id);
            return (
              <tr key={node.id}>
                <th scope="row" className="max-w-56 truncate">
                  <Link href={href(`/fleet/${node.id}`)} className="rounded-xs font-medium hover:underline">
                    {node.name}
                  </Link>
                </th>
                <Td>
                  <Health node={node} />
                </Td>
                <Td className="max-w-72 truncate max-md:hidden">
                  {node.profile?.product} <span className="text-faint">{node.profile?.version}</span>
                </Td>
                <Td className="max-w-72 truncate font-mono text-xs text-muted max-lg:hidden">{addressOf(node)}</Td>
                <Td numeric>
                  <Figure value={load?.queriesPerS} format={formatNumber} />
                </Td>
                <Td numeric className="max-sm:hidden">
                  <Figure value={shareFromCache(load)} format={formatPercent} />
                </Td>
                <Td numeric className="max-sm:hidden">
                  <Figure value={load?.connections} format={formatCount} />
                </Td>
              </tr>
            );
          })}
        </tbody>
      </Table>
    </Section>
  );
}

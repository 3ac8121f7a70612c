"use client";
import type { ReactNode } from "react";
import { Badge } from "#ui/badge.tsx";
import { Link } from "#ui/link.tsx";
import { Section } from "#ui/page.tsx";
import { Table, Td, Th } from "#ui/table.tsx";
import { addressOf, type NodeInfo } from "../health.tsx";

interface RoutesProps {
  node: NodeInfo;
  nodes: NodeInfo[];
  hrefOf: (node: NodeInfo) => string;
}

export function Routes({ node: { id, profile, links }, nodes, hrefOf }: RoutesProps): ReactNode {
  const rows = [...Map.groupBy(links, ({ routeId }) => routeId)].flatMap(([routeId, servers]) => {
    const route = profile?.routes.find((each) => each.id === routeId);
    // A route's links are in the order of its servers.
    return servers.map((link, index) => ({
      ...link,
      label: route?.label ?? "Shares rules with",
      status: route?.servers[index]?.status,
    }));
  });
  if (rows.length === 0) return null;
  return (
    <Section title="Routes" description="Where this proxy sends its misses. Cachedeck never changes these.">
      <Table label="Routes">
        <thead>
          <tr>
            <Th>Route</Th>
            <Th>Server</Th>
            <Th>Node</Th>
            <Th>Status</Th>
          </tr>
        </thead>
        <tbody>
          {rows
            .filter(({ nodeId }) => nodeId !== id)
            .map((row) => {
              const target = nodes.find((each) => each.id === row.nodeId);
              return (
                <tr key={`${row.routeId} ${addressOf(row)}`}>
                  <Td className="whitespace-nowrap">{row.label}</Td>
                  <Td className="font-mono text-xs text-muted">{addressOf(row)}</Td>
                  <Td className="whitespace-nowrap">
                    {target ? (
                      <Link className="link" href={hrefOf(target)}>
                        {target.name}
                      </Link>
                    ) : (
                      <span className="text-faint">Not connected</span>
                    )}
                  </Td>
                  <Td>
                    {row.status && <Badge tone={row.status === "ONLINE" ? "neutral" : "warn"}>{row.status}</Badge>}
                  </Td>
                </tr>
              );
            })}
        </tbody>
      </Table>
    </Section>
  );
}

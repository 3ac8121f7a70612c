"use client";
import type { ReactNode } from "react";
import { Badge } from "#ui/badge.tsx";
import { DataTable } from "#ui/data-table.tsx";
import { Link } from "#ui/link.tsx";
import { Section } from "#ui/page.tsx";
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
      target: nodes.find((each) => each.id === link.nodeId),
      label: route?.label ?? "Shares rules with",
      status: route?.servers[index]?.status,
    }));
  });
  if (rows.length === 0) return null;
  return (
    <Section title="Routes" description="Where this proxy sends its misses. Cachedeck never changes these.">
      <DataTable
        label="Routes"
        rows={rows.filter(({ nodeId }) => nodeId !== id)}
        rowKey={(row) => `${row.routeId} ${addressOf(row)}`}
        columns={[
          { title: "Route", className: "whitespace-nowrap", cell: ({ label }) => label },
          { title: "Server", className: "font-mono text-xs wrap-anywhere text-muted", cell: addressOf },
          {
            title: "Node",
            className: "whitespace-nowrap",
            cell: ({ target }) =>
              target ? (
                <Link className="link" href={hrefOf(target)}>
                  {target.name}
                </Link>
              ) : (
                <span className="text-faint">Not connected</span>
              ),
          },
          {
            title: "Status",
            from: "sm",
            cell: ({ status }) => status && <Badge tone={status === "ONLINE" ? "neutral" : "warn"}>{status}</Badge>,
          },
        ]}
      />
    </Section>
  );
}

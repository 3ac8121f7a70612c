import type { ReactNode } from "react";
import type { Outputs } from "#trpc/query-client.ts";
import { Badge } from "#ui/badge.tsx";

export type NodeInfo = Outputs["fleet"]["node"];

export function addressOf({ host, port }: { host: string; port: number }): string {
  return `${host.includes(":") ? `[${host}]` : host}:${port}`;
}

/** What is wrong with a node, in a word or two. */
export function troubleOf({ health, blocked, profile }: NodeInfo): string | null {
  if (health === "down") return "Down";
  if (profile?.hazard) return "Unsafe for caches";
  if (blocked) return "Changes waiting";
  return profile?.replication?.state === "stopped" ? "Replication stopped" : null;
}

export function Health({ node }: { node: NodeInfo }): ReactNode {
  const trouble = troubleOf(node);
  if (node.isPool) return <Badge>Pool</Badge>;
  if (trouble) {
    return (
      <Badge dot tone={node.health === "down" ? "danger" : "warn"}>
        {trouble}
      </Badge>
    );
  }
  return node.health === "up" ? (
    <Badge dot tone="good">
      Up
    </Badge>
  ) : (
    <Badge dot="pulse">Connecting</Badge>
  );
}

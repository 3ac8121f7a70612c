"use client";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import type { CachedQuery } from "#caches/controls.ts";
import { NodeTrouble } from "#caches/node-trouble.tsx";
import { StateBadge, troubleFirst } from "#caches/state.tsx";
import { useHref } from "#shell/cluster.tsx";
import { useRange } from "#time/range.ts";
import { useTRPC } from "#trpc/client.tsx";
import { formatNumber, formatPercent } from "#ui/format.ts";
import { Link } from "#ui/link.tsx";

/** The cache on each node, trouble first, with the hits of every proxy that answered the query in this range. */
export function NodeList({ query: { id, cache } }: { query: CachedQuery }): ReactNode {
  const href = useHref();
  const { range } = useRange();
  const { data } = useQuery(
    useTRPC().history.queryNodes.queryOptions({ id, ...range }, { placeholderData: keepPreviousData }),
  );
  const tallies = data?.nodes ?? [];
  const otherLayers = tallies.filter(
    ({ nodeId, name, hits }) => name && hits && !cache.nodes.some((node) => node.nodeId === nodeId),
  );
  const rows = [
    ...cache.nodes.toSorted(troubleFirst),
    ...otherLayers.map(({ nodeId, name }) => ({ nodeId, name, state: null })),
  ];
  if (rows.length === 0) return null;
  return (
    <ul aria-label="Nodes" className="max-h-96 overflow-y-auto px-4 py-1.5">
      {rows.map((node) => {
        const { nodeId, name, state } = node;
        const tally = tallies.find((each) => each.nodeId === nodeId);
        return (
          <li key={nodeId} className="flex flex-col gap-1.5 py-1.5">
            <div className="flex items-center gap-2.5">
              <Link href={href(`/fleet/${nodeId}`)} className="mr-auto truncate rounded-xs hover:underline">
                {name}
              </Link>
              {tally && tally.hitRatio !== null && (
                <span className="text-xs whitespace-nowrap text-faint">
                  {formatNumber(tally.hits)} hits · {formatPercent(tally.hitRatio)}
                </span>
              )}
              {state && <StateBadge state={state} />}
            </div>
            {node.state && <NodeTrouble queryId={id} node={node} />}
          </li>
        );
      })}
    </ul>
  );
}

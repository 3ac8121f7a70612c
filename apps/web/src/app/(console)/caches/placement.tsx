"use client";
import type { CacheInfo } from "@cachedeck/api/caches/outputs";
import clsx from "clsx";
import type { ReactNode } from "react";
import { NodeTrouble } from "#caches/node-trouble.tsx";
import { isTrouble, STATES, StateBadge, troubleFirst } from "#caches/state.tsx";
import { DASH, plural } from "#ui/format.ts";
import { Popover } from "#ui/popover.tsx";

const MOST_MARKS = 6;
const MARKS = { neutral: "bg-faint", accent: "bg-accent", good: "bg-cache", warn: "bg-warn", danger: "bg-danger" };

/** Where a cache is, as one mark a node. A click names the nodes, with what is wrong on each. */
export function Placement({ cache }: { cache: CacheInfo }): ReactNode {
  const nodes = cache.nodes.toSorted(troubleFirst);
  const sound = nodes.filter(({ state }) => !isTrouble(state)).length;
  if (nodes.length === 0) return <span className="text-faint">{DASH}</span>;
  const all = nodes.length === 1 ? nodes[0]?.name : plural(nodes.length, "node");
  const trigger = (
    <button
      type="button"
      className="-mx-1.5 flex h-6 max-w-40 items-center gap-2 rounded-md px-1.5 whitespace-nowrap hover:bg-hover"
    >
      <span className="flex gap-0.75">
        {nodes.slice(0, MOST_MARKS).map(({ nodeId, state }) => (
          <span key={nodeId} className={clsx("size-1.5 rounded-full", MARKS[STATES[state].tone])} />
        ))}
      </span>
      <span className="truncate">{sound === nodes.length ? all : `${sound} of ${plural(nodes.length, "node")}`}</span>
    </button>
  );
  return (
    <Popover label="Nodes" align="start" trigger={trigger} className="w-80 px-3 py-1.5">
      <ul>
        {nodes.map((node) => (
          <li key={node.nodeId} className="flex flex-col gap-1.5 py-1.5">
            <p className="flex items-center justify-between gap-3">
              <span className="truncate">{node.name}</span>
              <StateBadge state={node.state} />
            </p>
            <NodeTrouble queryId={cache.queryId} node={node} />
          </li>
        ))}
      </ul>
    </Popover>
  );
}

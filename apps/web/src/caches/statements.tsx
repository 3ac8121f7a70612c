"use client";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import clsx from "clsx";
import { ChevronRight } from "lucide-react";
import { type ReactNode, useState } from "react";
import { trpcClient, useTRPC } from "#trpc/client.tsx";
import { useDebounced } from "#ui/debounce.ts";
import { Problem } from "#ui/problem.tsx";
import { SqlBlock } from "#ui/sql-block.tsx";
import { Loaded, Skeleton } from "#ui/states.tsx";
import type { CacheRequest } from "./changes.ts";

/** Nodes that get the same statements share one block. */
function NodeStatements({ nodes }: { nodes: { name: string; statements: string[] }[] }): ReactNode {
  const byText = Map.groupBy(nodes, ({ statements }) => statements.map((statement) => `${statement};`).join("\n"));
  return [...byText].map(([text, group]) => {
    const names = group.map(({ name }) => name).join(", ");
    return (
      <div key={text} className="flex flex-col gap-1.5">
        <h3 className="text-xs font-medium wrap-anywhere">{names}</h3>
        {text ? (
          <SqlBlock text={text} label={`the statements for ${names}`} />
        ) : (
          <p className="text-faint">No statements.</p>
        )}
      </div>
    );
  });
}

/** What was last sent to each node for a cache. */
export function SentStatements({ queryId }: { queryId: number }): ReactNode {
  const cache = useQuery(useTRPC().caches.get.queryOptions({ id: queryId }));
  return (
    <Loaded query={cache} skeleton={<Skeleton className="h-32" />}>
      {({ nodes, sent }) => {
        const named = nodes.map(({ nodeId, name }) => ({
          name,
          statements: sent.find((each) => each.nodeId === nodeId)?.statements ?? [],
        }));
        return named.length > 0 ? (
          <NodeStatements nodes={named} />
        ) : (
          <p className="text-faint">No node holds this cache now.</p>
        );
      }}
    </Loaded>
  );
}

function Preview({ request }: { request: CacheRequest }): ReactNode {
  // Each preview reads the nodes, so it waits for a pause in typing.
  const typed = JSON.stringify(request);
  const settled = useDebounced(typed);
  const preview = useQuery({
    queryKey: ["cache-preview", settled],
    queryFn: () => trpcClient.caches.preview.mutate(JSON.parse(settled)),
    placeholderData: keepPreviousData,
    refetchOnWindowFocus: false,
    gcTime: 0,
    meta: { live: false },
  });
  return (
    <div className={clsx("flex flex-col gap-3", (preview.isPlaceholderData || typed !== settled) && "opacity-50")}>
      <Loaded query={preview} skeleton={<Skeleton className="h-32" />}>
        {(nodes) => (
          <>
            {nodes.map(({ name, blocked, problems }) =>
              [...(blocked ? [`${blocked.message} ${blocked.fix}`] : []), ...problems].map((message) => (
                <Problem key={`${name} ${message}`} tone="warn" problem={{ message: name, fix: message }} />
              )),
            )}
            <NodeStatements nodes={nodes} />
          </>
        )}
      </Loaded>
    </div>
  );
}

/** What a request would send to each node, behind one click. */
export function StatementPreview({ request }: { request: CacheRequest }): ReactNode {
  const [shown, setShown] = useState(false);
  return (
    <>
      <button
        type="button"
        aria-expanded={shown}
        className="flex w-fit items-center gap-1 rounded-xs text-muted hover:text-ink"
        onClick={() => setShown(!shown)}
      >
        <ChevronRight className={clsx("transition-transform", shown && "rotate-90")} />
        Statements for each node
      </button>
      {shown && <Preview request={request} />}
    </>
  );
}

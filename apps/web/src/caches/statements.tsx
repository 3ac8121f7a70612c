"use client";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import clsx from "clsx";
import { ChevronRight } from "lucide-react";
import { type ReactNode, useState } from "react";
import { trpcClient, useTRPC } from "#trpc/client.tsx";
import { CodeBlock } from "#ui/code.tsx";
import { useDebounced } from "#ui/debounce.ts";
import { Checkbox } from "#ui/field.tsx";
import { Problem } from "#ui/problem.tsx";
import { highlight } from "#ui/sql.tsx";
import { Loaded, Skeleton } from "#ui/states.tsx";
import type { CacheRequest } from "./changes.ts";
import { readable } from "./readable.ts";

/** Statements for a node, made readable. Copying gives them as they are sent. */
export function StatementBlock({ statements, label }: { statements: string[]; label: string }): ReactNode {
  const [exact, setExact] = useState(false);
  const text = statements.map((statement) => statement.replace(/;?$/, ";")).join("\n");
  return (
    <>
      <CodeBlock code={text} label={label} className="*:max-h-52 *:break-all">
        {highlight(exact ? text : readable(text))}
      </CodeBlock>
      {readable(text) !== text && (
        <Checkbox label="Show text in hex, as it is sent" className="text-muted" checked={exact} onChange={setExact} />
      )}
    </>
  );
}

/** Nodes that get the same statements share one block. */
function NodeStatements({ nodes }: { nodes: { name: string; statements: string[] }[] }): ReactNode {
  return [...Map.groupBy(nodes, ({ statements }) => statements.join("\n"))].map(([text, group]) => {
    const names = group.map(({ name }) => name).join(", ");
    return (
      <div key={text} className="flex flex-col gap-1.5">
        <h3 className="text-xs font-medium wrap-anywhere">{names}</h3>
        {group[0]?.statements.length ? (
          <StatementBlock statements={group[0].statements} label={`the exact statements for ${names}`} />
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

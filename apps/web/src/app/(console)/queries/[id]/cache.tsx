"use client";
import { formatDuration } from "@cachedeck/core/time/duration";
import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { CacheMenu } from "#caches/cache-menu.tsx";
import { useSetCache, useSuggestedTtl } from "#caches/changes.ts";
import { type CachedQuery, isCached, useCacheControls } from "#caches/controls.ts";
import { CreateButton } from "#caches/create-button.tsx";
import { CacheState } from "#caches/state.tsx";
import { TtlButton } from "#caches/ttl.tsx";
import { NOT_PROXIED } from "#caches/verdict.tsx";
import { FigureValue } from "#figures/figures.tsx";
import { useTotals } from "#figures/history.ts";
import { useRange } from "#time/range.ts";
import { Time } from "#time/time.tsx";
import { useTRPC } from "#trpc/client.tsx";
import { Button } from "#ui/button.tsx";
import { plural } from "#ui/format.ts";
import { Facts, Section } from "#ui/page.tsx";
import { Problem } from "#ui/problem.tsx";
import { NodeList } from "./nodes.tsx";
import { useShownQuery } from "./query.tsx";

function NoCache(): ReactNode {
  const query = useShownQuery();
  const { cluster, enabled } = useCacheControls();
  const ttl = useSuggestedTtl(query.id);
  const [option] = query.options;

  function explain(): string {
    if (!option) return NOT_PROXIED;
    if (option.verdict === "unsafe")
      return "A cache could give applications wrong answers. The reasons are under Safety.";
    if (cluster.observeOnly) return `${cluster.name} is observe-only, so nothing is written to its nodes.`;
    if (!enabled) return "An operator or an admin can create one.";
    return `${option.product} can keep each answer for ${ttl ?? "the suggested TTL"}, or as long as you choose.`;
  }

  return (
    <div className="flex flex-col gap-1 px-4 py-3">
      <div className="flex min-h-8 items-center justify-between gap-3">
        <p className="font-medium">Not cached</p>
        <CreateButton query={query} size="md" variant="primary" />
      </div>
      <p className="text-muted">{explain()}</p>
    </div>
  );
}

/** A cache that is held back from some nodes, and the button that ends that. */
function Reach({ query: { id, cache } }: { query: CachedQuery }): ReactNode {
  const { enabled } = useCacheControls();
  const { mutate, isPending } = useSetCache("changed");
  const { nodeIds, excludedNodeIds } = cache;
  if (nodeIds.length + excludedNodeIds.length === 0) return null;
  return (
    <div className="flex items-center justify-between gap-3 px-4 py-2.5 text-muted">
      {nodeIds.length > 0
        ? `Only on ${plural(nodeIds.length, "chosen node")}`
        : `${plural(excludedNodeIds.length, "node")} left as edited`}
      {enabled && (
        <Button size="sm" busy={isPending} onClick={() => mutate({ id, nodes: [] })}>
          Widen to every node
        </Button>
      )}
    </div>
  );
}

function CacheDetails({ query }: { query: CachedQuery }): ReactNode {
  const trpc = useTRPC();
  const { id, cache, options } = query;
  const { range } = useRange();
  const stalenessMs = useQuery(trpc.caches.get.queryOptions({ id })).data?.stalenessMs;
  const total = useTotals({ name: useCacheControls().cluster.name, queryId: id }, range).data;
  const product = options.find(({ engine }) => engine === cache.engine)?.product ?? cache.engine;
  const staleness = stalenessMs
    ? `Up to ${formatDuration(stalenessMs)}${stalenessMs > cache.ttlMs ? ", as the layers add up" : ""}`
    : `Up to ${formatDuration(cache.ttlMs)}`;
  // What is wrong on one node is told beside that node.
  const findings = cache.diagnosis.filter(({ code }) => code !== "missing-on-node");
  return (
    <>
      <div className="flex flex-col gap-3 px-4 py-3">
        <div className="flex min-h-8 items-center gap-2">
          <span aria-live="polite" className="mr-auto flex">
            <CacheState cache={cache} />
          </span>
          <TtlButton cache={cache} size="md" />
          <CacheMenu query={query} />
        </div>
        {findings.map(({ code, message }) => {
          const [cause = "", ...rest] = message.split(/(?<=\.) /);
          return <Problem key={`${code} ${message}`} tone="warn" problem={{ message: cause, fix: rest.join(" ") }} />;
        })}
        <Facts
          items={[
            ["Saves", <FigureValue key="saves" of={total} name="cpuSavedCores" />],
            ["Staleness", cache.kind === "deep" ? "As far as replication lags" : staleness],
            ["Engine", product],
            ["Refresh", cache.refreshMs === null ? null : `After ${formatDuration(cache.refreshMs)}`],
            ["Accounts", cache.accounts.join(", ") || null],
            ["Accepted", cache.accepted.join(", ") || null],
            ["Owner", cache.owner],
            ["Changed", <Time key="changed" at={cache.changedAt} />],
            ["Expires", cache.expiresAt && <Time key="expires" at={cache.expiresAt} />],
          ]}
        />
      </div>
      <NodeList query={query} />
      <Reach query={query} />
    </>
  );
}

/** `children` go in the same card, under the cache's controls and state. */
export function CacheSection({ children }: { children?: ReactNode }): ReactNode {
  const query = useShownQuery();
  return (
    <Section title="Cache">
      <div className="card divide-y">
        {isCached(query) ? <CacheDetails query={query} /> : <NoCache />}
        {children}
      </div>
    </Section>
  );
}

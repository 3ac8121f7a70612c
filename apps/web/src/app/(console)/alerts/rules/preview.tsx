"use client";
import { formatFigure } from "@cachedeck/core/alerts/rule";
import { roughly } from "@cachedeck/core/words";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Time } from "#time/time.tsx";
import { useTRPC } from "#trpc/client.tsx";
import type { Inputs, Outputs } from "#trpc/query-client.ts";
import { useDebounced } from "#ui/debounce.ts";
import { formatMs, plural } from "#ui/format.ts";
import { Link } from "#ui/link.tsx";
import { Sql } from "#ui/sql.tsx";
import { Loaded, Skeleton } from "#ui/states.tsx";

type Condition = Inputs["alerts"]["rules"]["preview"];

function verdict({ total, caches }: Outputs["alerts"]["rules"]["preview"]): string {
  if (caches === 0) return "There is no cache to try this on yet.";
  const times = total === 0 ? "not have fired" : `have fired ${total === 1 ? "once" : `${total} times`}`;
  return `Replayed on ${plural(caches, "cache")}, it would ${times} in the last week.`;
}

export function Preview({ condition }: { condition: Condition }): ReactNode {
  const settled = JSON.parse(useDebounced(JSON.stringify(condition))) as Condition;
  const preview = useQuery(
    useTRPC().alerts.rules.preview.queryOptions(settled, { placeholderData: keepPreviousData, meta: { live: false } }),
  );
  return (
    <section aria-label="Preview" aria-live="polite" className="flex flex-col gap-2 rounded-lg border bg-subtle p-3">
      <Loaded query={preview} skeleton={<Skeleton className="h-5 w-2/3" />}>
        {(result) => (
          <>
            <p className="font-medium">{verdict(result)}</p>
            {result.items.length > 0 && (
              <ul className="max-h-36 divide-y overflow-y-auto text-xs">
                {result.items.map(({ queryId, sql, path, since, endedAt, value }) => (
                  <li key={`${queryId}:${since}`} className="flex h-7 items-center gap-3">
                    <Link href={path} target="_blank" className="link">
                      <Time at={since} full />
                    </Link>
                    <Sql text={sql} className="min-w-0 flex-1" />
                    <span className="w-14 text-right whitespace-nowrap">{formatFigure(settled.metric, value)}</span>
                    <span className="w-16 text-right whitespace-nowrap text-muted">
                      {endedAt ? roughly(Date.parse(endedAt) - Date.parse(since)) : "ongoing"}
                    </span>
                  </li>
                ))}
              </ul>
            )}
            {result.caches > 0 && (
              <p className="text-xs text-faint">
                Older history is replayed in steps of {formatMs(result.stepMs)}, which can hide a shorter breach.
                {result.cachesLeftOut > 0 &&
                  ` ${plural(result.cachesLeftOut, "newer cache")} left out: choose a cluster or a cache.`}
              </p>
            )}
          </>
        )}
      </Loaded>
    </section>
  );
}

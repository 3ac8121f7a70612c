"use client";
import type { ReactNode } from "react";
import { trpcClient } from "#trpc/client.tsx";
import { Button } from "#ui/button.tsx";
import { confirm } from "#ui/confirm.tsx";
import { Section } from "#ui/page.tsx";
import { Sql } from "#ui/sql.tsx";
import type { NodeInfo } from "../health.tsx";

export function RetiredCaches({ node, writable }: { node: NodeInfo; writable: boolean }): ReactNode {
  const drop = (ref: string): void =>
    confirm({
      title: "Drop this cache for good?",
      description:
        "An application that prepared the query while the cache existed gets an error on every execution until it prepares it again. Drop it only after those connections have been recycled.",
      action: "Drop",
      run: () => trpcClient.fleet.dropRetired.mutate({ id: node.id, ref, acceptBrokenStatements: true }),
    });
  const retired = node.otherRules.filter(({ status, cacheId }) => status === "retired" && cacheId !== null);
  if (retired.length === 0) return null;
  return (
    <Section
      title="Retired caches"
      description="Removed caches stay here with a TTL of 0. They serve nothing and hold no memory."
    >
      <ul className="card divide-y">
        {retired.map(({ ref, text }) => (
          <li key={ref} className="flex h-9 items-center gap-4 px-4">
            <Sql className="min-w-0 flex-1" text={text ?? ref} />
            {writable && (
              <Button size="sm" aria-label={`Drop ${ref}`} onClick={() => drop(ref)}>
                Drop
              </Button>
            )}
          </li>
        ))}
      </ul>
    </Section>
  );
}

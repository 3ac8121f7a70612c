"use client";
import { formatDuration } from "@cachedeck/core/time/duration";
import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useWish } from "#caches/changes.ts";
import { useCacheControls } from "#caches/controls.ts";
import { QueryLink } from "#figures/query-link.tsx";
import { useTRPC } from "#trpc/client.tsx";
import { Button } from "#ui/button.tsx";
import { formatCount } from "#ui/format.ts";
import { Section } from "#ui/page.tsx";
import { Table, Td, Th } from "#ui/table.tsx";

function RemoveButton({ queryId }: { queryId: number }): ReactNode {
  const { mutate, isPending } = useWish(queryId);
  return (
    <Button size="sm" busy={isPending} onClick={() => mutate("remove")}>
      Remove
    </Button>
  );
}

export function UnprofitableCaches(): ReactNode {
  const { cluster, enabled } = useCacheControls();
  const { data } = useQuery(useTRPC().advisor.unprofitable.queryOptions({ name: cluster.name }));
  if (!data?.items.length) return null;
  return (
    <Section
      title="Earning nothing"
      description={`In the last ${formatDuration(data.overMs)} these spared the database next to nothing. Their misses still take memory on the proxies.`}
    >
      <Table label="Caches that earn nothing">
        <thead>
          <tr>
            <Th>Query</Th>
            <Th numeric>Calls</Th>
            <Th numeric>Hits</Th>
            {enabled && <Th numeric>Cache</Th>}
          </tr>
        </thead>
        <tbody>
          {data.items.map((item) => (
            <tr key={item.id}>
              <Td className="w-full max-w-0">
                <QueryLink query={item} />
              </Td>
              <Td numeric>{formatCount(item.calls)}</Td>
              <Td numeric>{formatCount(item.hits)}</Td>
              {enabled && (
                <Td numeric>
                  <RemoveButton queryId={item.id} />
                </Td>
              )}
            </tr>
          ))}
        </tbody>
      </Table>
    </Section>
  );
}

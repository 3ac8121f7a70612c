"use client";
import { formatDuration } from "@cachedeck/core/time/duration";
import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useWish } from "#caches/changes.ts";
import { useCacheControls } from "#caches/controls.ts";
import { QUERY_COLUMN } from "#figures/columns.tsx";
import { useTRPC } from "#trpc/client.tsx";
import { Button } from "#ui/button.tsx";
import { DataTable } from "#ui/data-table.tsx";
import { formatCount } from "#ui/format.ts";
import { Section } from "#ui/page.tsx";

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
      <DataTable
        label="Caches that earn nothing"
        rows={data.items}
        rowKey={({ id }) => id}
        columns={[
          QUERY_COLUMN,
          { title: "Calls", numeric: true, cell: ({ calls }) => formatCount(calls) },
          { title: "Hits", numeric: true, cell: ({ hits }) => formatCount(hits) },
        ]}
        actions={enabled && (({ id }) => <RemoveButton queryId={id} />)}
      />
    </Section>
  );
}

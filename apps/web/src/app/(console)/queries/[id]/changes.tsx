"use client";
import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Timeline, TimelineActions } from "#figures/timeline.tsx";
import { ALL_TIME } from "#time/range-params.ts";
import { useTRPC } from "#trpc/client.tsx";
import { Section } from "#ui/page.tsx";
import { Loaded, Skeleton } from "#ui/states.tsx";
import { useShownQuery } from "./query.tsx";

export function ChangesSection(): ReactNode {
  const { id, cluster } = useShownQuery();
  const subject = { name: cluster, queryId: id };
  const markers = useQuery(useTRPC().history.markers.queryOptions({ ...subject, ...ALL_TIME }));
  const own = markers.data?.items.filter(({ queryId }) => queryId === id) ?? [];
  return (
    <Section title="Changes" actions={<TimelineActions subject={subject} markers={own} />}>
      <Loaded query={markers} skeleton={<Skeleton className="h-10.5" />}>
        {() => (
          <Timeline
            subject={subject}
            markers={own}
            empty="Each change to this query's cache will be listed here, with its before and after."
          />
        )}
      </Loaded>
    </Section>
  );
}

"use client";
import { roughly } from "@cachedeck/core/words";
import { useInfiniteQuery } from "@tanstack/react-query";
import { History as HistoryIcon } from "lucide-react";
import type { ReactNode } from "react";
import { Time } from "#time/time.tsx";
import { useTRPC } from "#trpc/client.tsx";
import type { Outputs } from "#trpc/query-client.ts";
import { Badge } from "#ui/badge.tsx";
import { Button } from "#ui/button.tsx";
import { DASH } from "#ui/format.ts";
import { Link } from "#ui/link.tsx";
import { Sql } from "#ui/sql.tsx";
import { Empty, Loaded } from "#ui/states.tsx";
import { Table, Td, Th } from "#ui/table.tsx";
import { alertHref } from "../links.ts";

const OUTCOMES = {
  firing: { tone: "danger", label: "Firing", title: undefined },
  recovered: { tone: "good", label: "Recovered", title: undefined },
  changed: { tone: "neutral", label: "Closed", title: "What it watched was changed or removed." },
  accepted: { tone: "neutral", label: "Accepted", title: "Someone accepted it as the new normal." },
} as const;

export function History(): ReactNode {
  const alerts = useInfiniteQuery(
    useTRPC().alerts.list.infiniteQueryOptions({ state: "all" }, { getNextPageParam: (page) => page.nextCursor }),
  );
  const none = (
    <Empty icon={HistoryIcon} title="No alerts yet">
      Each one will be listed here for 13 months, with how it ended.
    </Empty>
  );
  return (
    <>
      <Loaded query={alerts}>
        {({ pages }) => (pages[0]?.total ? <AlertTable alerts={pages.flatMap(({ items }) => items)} /> : none)}
      </Loaded>
      {alerts.hasNextPage && (
        <Button className="self-center" busy={alerts.isFetchingNextPage} onClick={() => alerts.fetchNextPage()}>
          Show older
        </Button>
      )}
    </>
  );
}

function AlertTable({ alerts }: { alerts: Outputs["alerts"]["get"][] }): ReactNode {
  return (
    <Table label="Alert history">
      <thead>
        <tr>
          <Th>Alert</Th>
          <Th className="max-md:hidden">About</Th>
          <Th className="max-md:hidden">Cluster</Th>
          <Th className="max-sm:hidden">Began</Th>
          <Th numeric className="max-md:hidden">
            Lasted
          </Th>
          <Th>Outcome</Th>
        </tr>
      </thead>
      <tbody>
        {alerts.map((alert) => {
          const { label, ...look } = OUTCOMES[alert.ending ?? "firing"];
          return (
            <tr key={alert.id}>
              <Td className="w-full max-w-0 truncate md:w-2/5">
                <Link href={alertHref(alert)} title={alert.title} className="font-medium hover:underline">
                  {alert.title}
                </Link>
              </Td>
              <Td className="w-3/5 max-w-0 truncate text-muted max-md:hidden">
                {alert.sql ? <Sql text={alert.sql} className="text-ink" /> : alert.summary}
              </Td>
              <Td className="whitespace-nowrap text-muted max-md:hidden">{alert.cluster}</Td>
              <Td className="text-muted max-sm:hidden">
                <Time at={alert.since} full />
              </Td>
              <Td numeric className="max-md:hidden">
                {alert.endedAt ? roughly(Date.parse(alert.endedAt) - Date.parse(alert.since)) : DASH}
              </Td>
              <Td>
                <Badge dot {...look}>
                  {label}
                </Badge>
              </Td>
            </tr>
          );
        })}
      </tbody>
    </Table>
  );
}

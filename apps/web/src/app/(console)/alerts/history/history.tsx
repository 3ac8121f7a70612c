"use client";
import { roughly } from "@cachedeck/core/words";
import { useInfiniteQuery } from "@tanstack/react-query";
import { History as HistoryIcon } from "lucide-react";
import type { ReactNode } from "react";
import { Time } from "#time/time.tsx";
import { useTRPC } from "#trpc/client.tsx";
import type { Outputs } from "#trpc/query-client.ts";
import { Badge } from "#ui/badge.tsx";
import { type Column, DataTable, FILL } from "#ui/data-table.tsx";
import { DASH } from "#ui/format.ts";
import { Link } from "#ui/link.tsx";
import { ShowOlder } from "#ui/more.tsx";
import { Sql } from "#ui/sql.tsx";
import { Empty, Loaded } from "#ui/states.tsx";
import { alertHref } from "../links.ts";

const OUTCOMES = {
  firing: { tone: "danger", children: "Firing" },
  recovered: { tone: "good", children: "Recovered" },
  changed: { tone: "neutral", children: "Closed", title: "What it watched was changed or removed." },
  accepted: { tone: "neutral", children: "Accepted", title: "Someone accepted it as the new normal." },
} as const;

const COLUMNS: Column<Outputs["alerts"]["get"]>[] = [
  {
    title: "Alert",
    className: `${FILL} truncate md:w-2/5`,
    cell: (alert) => (
      <Link href={alertHref(alert)} title={alert.title} className="font-medium hover:underline">
        {alert.title}
      </Link>
    ),
  },
  {
    title: "About",
    from: "md",
    className: "w-3/5 max-w-0 truncate text-muted",
    cell: ({ sql, summary }) => (sql ? <Sql text={sql} className="text-ink" /> : summary),
  },
  { title: "Cluster", from: "md", className: "whitespace-nowrap text-muted", cell: ({ cluster }) => cluster },
  { title: "Began", from: "sm", className: "text-muted", cell: ({ since }) => <Time at={since} full /> },
  {
    title: "Lasted",
    from: "md",
    numeric: true,
    cell: ({ since, endedAt }) => (endedAt ? roughly(Date.parse(endedAt) - Date.parse(since)) : DASH),
  },
  { title: "Outcome", cell: ({ ending }) => <Badge dot {...OUTCOMES[ending ?? "firing"]} /> },
];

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
        {({ pages }) =>
          pages[0]?.total ? (
            <DataTable
              label="Alert history"
              rows={pages.flatMap(({ items }) => items)}
              rowKey={({ id }) => id}
              columns={COLUMNS}
            />
          ) : (
            none
          )
        }
      </Loaded>
      <ShowOlder list={alerts} />
    </>
  );
}

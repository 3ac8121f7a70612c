"use client";
import { keepPreviousData, useInfiniteQuery } from "@tanstack/react-query";
import { History, SearchX } from "lucide-react";
import { parseAsString, parseAsStringLiteral, useQueryStates } from "nuqs";
import type { ReactNode } from "react";
import { useCluster } from "#shell/cluster.tsx";
import { useCan } from "#shell/me.ts";
import { formatDate } from "#time/format.ts";
import { useTimeZone } from "#time/zone.tsx";
import { useTRPC } from "#trpc/client.tsx";
import { Button } from "#ui/button.tsx";
import { choicesOf } from "#ui/choice.ts";
import { useDebounced } from "#ui/debounce.ts";
import { SearchInput } from "#ui/field.tsx";
import { Filter } from "#ui/filter.tsx";
import { ShowOlder } from "#ui/more.tsx";
import { Empty, Loaded } from "#ui/states.tsx";
import { type ActivityEvent, EventRow, SUBJECTS, VIAS } from "./event-row.tsx";

const filterParams = {
  search: parseAsString.withDefault(""),
  subject: parseAsString,
  via: parseAsStringLiteral(VIAS.map(({ value }) => value)),
  /** Not `cluster`, which is the switcher's: this page shows every cluster unless told otherwise. */
  only: parseAsString,
};

export function Activity(): ReactNode {
  const { clusters } = useCluster();
  const isAdmin = useCan("admin");
  const [filter, setFilter] = useQueryStates(filterParams);
  const { search, subject, via, only } = filter;
  const events = useInfiniteQuery(
    useTRPC().activity.list.infiniteQueryOptions(
      {
        search: useDebounced(search),
        subject: subject ?? undefined,
        via: via ?? undefined,
        cluster: only ?? undefined,
      },
      { getNextPageParam: (page) => page.nextCursor, placeholderData: keepPreviousData },
    ),
  );
  const nothing = Object.values(filter).some(Boolean) ? (
    <Empty
      icon={SearchX}
      title="Nothing matches"
      action={<Button onClick={() => setFilter(null)}>Clear the filters</Button>}
    />
  ) : (
    <Empty icon={History} title="Nothing has happened yet">
      Each change will be listed here, with who made it and the statements that were sent.
    </Empty>
  );
  return (
    <div className="flex flex-col gap-4">
      <div className="flex flex-wrap gap-2">
        <SearchInput
          label="Search changes and people"
          className="w-full sm:w-72"
          maxLength={200}
          value={search}
          onChange={(event) => setFilter({ search: event.target.value })}
        />
        <Filter
          label="Subject"
          options={SUBJECTS.filter(({ value }) => isAdmin || value !== "access")}
          value={subject}
          onChange={(subject) => setFilter({ subject })}
        />
        <Filter label="Interface" options={VIAS} value={via} onChange={(via) => setFilter({ via })} />
        <Filter
          label="Cluster"
          options={choicesOf(clusters.map(({ name }) => name))}
          value={only}
          onChange={(only) => setFilter({ only })}
        />
      </div>
      <Loaded query={events}>
        {({ pages }) => (pages[0]?.items.length ? <Days events={pages.flatMap((page) => page.items)} /> : nothing)}
      </Loaded>
      <ShowOlder list={events} />
    </div>
  );
}

function Days({ events }: { events: ActivityEvent[] }): ReactNode {
  const { timeZone } = useTimeZone();
  const days = Map.groupBy(events, ({ at }) => formatDate(Date.parse(at), timeZone));
  return (
    <div className="-mx-(--gutter) border-t">
      {[...days].map(([day, ofDay]) => (
        <section key={day}>
          <h2 className="sticky top-12 z-10 flex h-8 items-center gap-2 border-b bg-subtle px-(--gutter) text-xs font-medium lg:top-0">
            {day}
            <span className="font-normal text-faint">{timeZone.replaceAll("_", " ")}</span>
          </h2>
          <ul>
            {ofDay.map((event) => (
              <EventRow key={event.id} event={event} />
            ))}
          </ul>
        </section>
      ))}
    </div>
  );
}

"use client";
import type { Comparison } from "@cachedeck/api/history/outputs";
import { formatDuration } from "@cachedeck/core/time/duration";
import { keepPreviousData, skipToken, useQuery } from "@tanstack/react-query";
import clsx from "clsx";
import { CalendarX, RefreshCw } from "lucide-react";
import { useQueryStates } from "nuqs";
import type { ReactNode } from "react";
import { useCacheControls } from "#caches/controls.ts";
import { type Subject, useHistory, useMarkers } from "#figures/history.ts";
import { Timeline, TimelineActions } from "#figures/timeline.tsx";
import { useTimeZone } from "#time/zone.tsx";
import { useTRPC } from "#trpc/client.tsx";
import { Button } from "#ui/button.tsx";
import { Section } from "#ui/page.tsx";
import { Empty, Loaded } from "#ui/states.tsx";
import { ComparedCharts, ComparedChartsSkeleton } from "./charts.tsx";
import { compareInput, compareParams, markersInput } from "./params.ts";
import { PeriodPicker } from "./periods.tsx";
import { ComparisonCsvButton, Report } from "./report.tsx";
import { SaveButton, SavedView } from "./saved.tsx";

function subjectOf({ cluster, query }: Comparison): Subject {
  return { name: cluster, queryId: query?.id };
}

function Charts({ comparison }: { comparison: Comparison }): ReactNode {
  const subject = subjectOf(comparison);
  const { before, after } = comparison;
  const later = useHistory(subject, { from: after.from, to: after.to }, { live: false });
  const markers = useMarkers(subject, { from: after.from, to: after.to });
  const step = later.data && formatDuration(later.data.stepMs);
  const earlier = useHistory(subject, step ? { from: before.from, to: before.to } : null, { live: false, step });
  return (
    <Loaded query={later.error ? later : earlier} skeleton={<ComparedChartsSkeleton />}>
      {(series) =>
        later.data && (
          <ComparedCharts comparison={comparison} markers={markers} series={{ before: series, after: later.data }} />
        )
      }
    </Loaded>
  );
}

/** What happened from the start of the one period to the end of the other, which may be why they differ. */
function Between({ comparison }: { comparison: Comparison }): ReactNode {
  const subject = subjectOf(comparison);

  const markers = useQuery(
    useTRPC().history.markers.queryOptions(markersInput(comparison), { placeholderData: keepPreviousData }),
  );
  return (
    <Section
      title="Changes and notes"
      description="Since the earlier period began."
      actions={<TimelineActions subject={subject} markers={markers.data?.items} />}
    >
      <Loaded query={markers}>
        {({ items }) => <Timeline subject={subject} markers={items} empty="Nothing was changed, restarted or noted." />}
      </Loaded>
    </Section>
  );
}

function Periods(): ReactNode {
  const { history } = useTRPC();
  const { name } = useCacheControls().cluster;
  const { timeZone } = useTimeZone();
  const [params] = useQueryStates(compareParams);
  const { event } = params;
  // Rankings would reshuffle under the reader, so only one query, or one change, follows the present.
  const ofPeriods = useQuery(
    history.compare.queryOptions(event === null ? compareInput(name, params, timeZone) : skipToken, {
      placeholderData: keepPreviousData,
      refetchOnWindowFocus: false,
      meta: { live: params.query !== null },
    }),
  );
  const ofEvent = useQuery(history.compareEvent.queryOptions(event === null ? skipToken : { id: event }));
  const read = event === null ? ofPeriods : ofEvent;
  const shown = read.data;
  const input = shown && {
    ...subjectOf(shown),
    ...{
      beforeFrom: shown.before.from,
      beforeTo: shown.before.to,
      afterFrom: shown.after.from,
      afterTo: shown.after.to,
    },
  };

  return (
    <>
      <div className="flex flex-wrap items-center gap-x-4 gap-y-2">
        <PeriodPicker comparison={shown} />
        {shown && input && (
          <span className="ml-auto flex gap-2">
            {event === null && params.query === null && params.to === "now" && (
              <Button icon aria-label="Refresh" onClick={() => read.refetch()}>
                <RefreshCw className={clsx(read.isFetchedAfterMount && read.isFetching && "animate-spin")} />
              </Button>
            )}
            <ComparisonCsvButton comparison={shown} />
            <SaveButton input={input} />
          </span>
        )}
      </div>
      <Loaded query={read}>
        {(comparison) => (
          <div className={clsx("flex flex-col gap-6 transition-opacity", read.isPlaceholderData && "opacity-60")}>
            {comparison.before.polledMs + comparison.after.polledMs === 0 ? (
              <Empty icon={CalendarX} title="Nothing was recorded in either period">
                History starts when a cluster is connected. Choose periods since then.
              </Empty>
            ) : (
              <Report comparison={comparison} charts={<Charts comparison={comparison} />} />
            )}
            <Between comparison={comparison} />
          </div>
        )}
      </Loaded>
    </>
  );
}

export function CompareView(): ReactNode {
  const [{ saved }] = useQueryStates(compareParams);
  return saved === null ? <Periods /> : <SavedView id={saved} />;
}

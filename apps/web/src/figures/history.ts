import type { Totals } from "@cachedeck/api/history/outputs";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useMemo } from "react";
import type { Range } from "#time/range.ts";
import { resolveRange } from "#time/resolve.ts";
import { useTimeZone } from "#time/zone.tsx";
import { useTRPC } from "#trpc/client.tsx";
import type { Marker } from "#ui/chart/series.ts";
import type { Read } from "#ui/states.tsx";
import { type History, markersOf } from "./series.ts";

/** Only a longer range has points of a day, which start at local midnight. */
const ZONE_MATTERS_FROM_MS = 60 * 86_400_000;

/** One query of a cluster, or else all of it. */
export interface Subject {
  name: string;
  queryId?: number;
}

interface Options {
  enabled: boolean;
  placeholderData: typeof keepPreviousData;

  meta: { live: boolean };
}

function optionsFor(enabled: boolean, live: boolean): Options {
  return { enabled, placeholderData: keepPreviousData, meta: { live } };
}

const NO_RANGE: Range = { from: "", to: "" };

export function useTotals({ name, queryId }: Subject, range: Range | null, live = true): Read<Totals> {
  const { history } = useTRPC();
  const ends = range ?? NO_RANGE;
  const isQuery = queryId !== undefined;
  const ofQuery = useQuery(
    history.queryTotals.queryOptions({ id: queryId ?? 0, ...ends }, optionsFor(range !== null && isQuery, live)),
  );
  const ofCluster = useQuery(
    history.clusterTotals.queryOptions({ name, ...ends }, optionsFor(range !== null && !isQuery, live)),
  );
  return isQuery ? ofQuery : ofCluster;
}

/** With no range, nothing is read. */
export function useHistory(
  subject: Subject,
  range: Range | null,
  { live = true, step }: { live?: boolean; step?: string } = {},
): Read<History> {
  const { history } = useTRPC();
  const { timeZone } = useTimeZone();
  const { name, queryId } = subject;
  const isQuery = queryId !== undefined;
  const period = range && resolveRange(range, Date.now());
  const isLong = period && period.toMs - period.fromMs > ZONE_MATTERS_FROM_MS;
  const input = { ...(range ?? NO_RANGE), step, timeZone: isLong ? timeZone : undefined };
  const ofQuery = useQuery(
    history.querySeries.queryOptions({ id: queryId ?? 0, ...input }, optionsFor(range !== null && isQuery, live)),
  );
  const ofCluster = useQuery(
    history.clusterSeries.queryOptions({ name, ...input }, optionsFor(range !== null && !isQuery, live)),
  );
  const series = isQuery ? ofQuery : ofCluster;
  const totals = useTotals(subject, range, live);
  return {
    data: useMemo(
      () => series.data && totals.data && { ...series.data, total: totals.data },
      [series.data, totals.data],
    ),
    error: series.error ?? totals.error,
    refetch: () => Promise.all([series.refetch(), totals.refetch()]),
  };
}

export function useMarkers(subject: Subject, range: Range): Marker[] {
  const { data } = useQuery(useTRPC().history.markers.queryOptions({ ...subject, ...range }, optionsFor(true, true)));
  return markersOf(data?.items);
}

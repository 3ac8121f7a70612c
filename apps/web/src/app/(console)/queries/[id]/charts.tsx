"use client";
import { formatDuration } from "@cachedeck/core/time/duration";
import { useQueryStates } from "nuqs";
import { type ReactNode, useMemo } from "react";
import { type Earlier, FigureCharts, MAIN_FIGURES } from "#figures/chart.tsx";
import { CsvButton } from "#figures/csv.tsx";
import { nameOfShift, shifted, shiftOf } from "#figures/earlier.ts";
import { type Subject, useHistory, useMarkers } from "#figures/history.ts";
import { overlayParams } from "#figures/overlay-params.ts";
import { OverlayPicker } from "#figures/overlay-picker.tsx";
import { endsOf, type History } from "#figures/series.ts";
import { useRange } from "#time/range.ts";
import { useTimeZone } from "#time/zone.tsx";
import { trpcClient } from "#trpc/client.tsx";
import { ChartSkeletons } from "#ui/chart/chart.tsx";
import { Section } from "#ui/page.tsx";
import { type CallError, CallProblem } from "#ui/problem.tsx";
import { Loaded } from "#ui/states.tsx";
import { useShownQuery } from "./query.tsx";

const HEIGHT_PX = 150;

function useEarlier(
  subject: Subject,
  history: History | undefined,
): { earlier: Earlier | null; error: CallError | null } {
  const [{ overlay }] = useQueryStates(overlayParams);
  const { timeZone } = useTimeZone();
  const ends = history && endsOf(history);
  const shiftMs = overlay && ends ? shiftOf(overlay, ends.toMs, timeZone) : null;
  const step = history && formatDuration(history.stepMs);
  const { data, error } = useHistory(subject, ends && shiftMs ? shifted(ends, shiftMs) : null, { live: false, step });
  const earlier = useMemo(
    () => (overlay && shiftMs && data ? { name: nameOfShift(overlay), series: data, shiftMs } : null),
    [overlay, shiftMs, data],
  );
  return { earlier, error };
}

export function ChartsSection(): ReactNode {
  const { id, cluster } = useShownQuery();
  const { range, zoom } = useRange();
  const subject = { name: cluster, queryId: id };
  const series = useHistory(subject, range);
  const markers = useMarkers(subject, range);
  const history = series.data;
  const { earlier, error } = useEarlier(subject, history);
  const actions = history && (
    <>
      <OverlayPicker spanMs={Date.parse(history.to) - Date.parse(history.from)} />
      <CsvButton what="the charts" read={() => trpcClient.history.querySeriesCsv.query({ id, ...range })} />
    </>
  );

  return (
    <Section title="Performance" actions={actions}>
      <CallProblem error={error} />
      <Loaded query={series} skeleton={<ChartSkeletons count={MAIN_FIGURES.length} height={HEIGHT_PX} />}>
        {(history) => (
          <FigureCharts
            figures={MAIN_FIGURES}
            history={history}
            earlier={earlier}
            markers={markers}
            height={HEIGHT_PX}
            onZoom={zoom}
          />
        )}
      </Loaded>
    </Section>
  );
}

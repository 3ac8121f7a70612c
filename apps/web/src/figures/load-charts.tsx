"use client";
import type { ReactNode } from "react";
import { useCacheControls } from "#caches/controls.ts";
import { useRange } from "#time/range.ts";
import { trpcClient } from "#trpc/client.tsx";
import { ChartSkeletons } from "#ui/chart/chart.tsx";
import { Loaded } from "#ui/states.tsx";
import { FigureCharts } from "./chart.tsx";
import { CsvButton } from "./csv.tsx";
import { useHistory, useMarkers } from "./history.ts";

const LOAD_FIGURES = ["callsPerSecond", "cpuCores"] as const;

/** The cluster's calls and backend CPU, each split into what the caches take and what the database does. */
export function LoadCharts({ height }: { height: number }): ReactNode {
  const { name } = useCacheControls().cluster;
  const { range, zoom } = useRange();
  const series = useHistory({ name }, range);
  const markers = useMarkers({ name }, range);
  const csv = (
    <CsvButton size="sm" what="the charts" read={() => trpcClient.history.clusterSeriesCsv.query({ name, ...range })} />
  );
  return (
    <Loaded query={series} skeleton={<ChartSkeletons count={LOAD_FIGURES.length} height={height} />}>
      {(history) => (
        <FigureCharts
          figures={LOAD_FIGURES}
          history={history}
          markers={markers}
          height={height}
          actions={csv}
          onZoom={zoom}
        />
      )}
    </Loaded>
  );
}
